// Package docs keeps the documentation true: it runs its commands and loads its samples.
package docs

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/examples"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// pages returns every page's text by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(harness.Root(), pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

func page(t *testing.T, name string) string { return pages(t)[filepath.Join(harness.Root(), name)] }

func blocks(text, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

var word = regexp.MustCompile(`(?:[^\s"']|"[^"]*"|'[^']*')+`)

// arguments splits what follows "replenish" as a shell would, up to any comment or pipe.
func arguments(command string) (args []string) {
	for _, arg := range word.FindAllString(command, -1) {
		if arg == "#" || arg == "|" || arg == "&" || arg == ">" {
			break
		}
		args = append(args, strings.NewReplacer(`"`, "", "'", "").Replace(arg))
	}
	return args
}

// A console block is a transcript. A page's commands run in order, beside the sample files, and each
// line shown under one must be in its output.
func TestTranscripts(t *testing.T) {
	for path, text := range pages(t) {
		transcript := strings.Join(blocks(text, "console"), "")
		if transcript == "" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			f := harness.NewFolder(t)
			f.Write("stock.csv", string(examples.Stock))
			f.Write("min-max.csv", string(examples.Levels))
			var output string
			for line := range strings.SplitSeq(transcript, "\n") {
				if command, ok := strings.CutPrefix(line, "$ replenish "); ok {
					output = f.OK(arguments(command)...)
				} else if strings.TrimSpace(line) != "..." {
					assert.Contains(t, output, line)
				}
			}
		})
	}
}

// Other commands need servers or files of the reader's own, so only their flags can be tried.
func TestEveryOtherCommandIsUnderstood(t *testing.T) {
	f, tried := harness.NewFolder(t), 0
	f.Write("sales.csv", "")
	f.Write("open-orders.csv", "")
	command := regexp.MustCompile(`(?m)^(?:\w+=\S+ )*replenish (.*)$`)
	for _, text := range pages(t) {
		for _, match := range command.FindAllStringSubmatch(strings.Join(blocks(text, "sh"), ""), -1) {
			f.OK(append(arguments(match[1]), "--help")...)
			tried++
		}
	}
	assert.Positive(t, tried)
}

func TestConfigurationSamplesLoad(t *testing.T) {
	// The commented-out parts of what init writes must work too.
	samples := []string{regexp.MustCompile(`(?m)^( *)# ( *(?:- )?\{?[a-z_]+:)`).ReplaceAllString(string(examples.Configuration), "$1$2")}
	for _, text := range pages(t) {
		samples = append(samples, blocks(text, "yaml")...)
	}
	f := harness.NewFolder(t)
	for _, sample := range samples {
		if !strings.Contains(sample, "sources:") {
			sample += "sources: {erp: {file: stock.csv}}\n"
		}
		c, err := config.Load(filepath.Join(f.Path, f.Write("sample.yaml", sample)))
		require.NoError(t, err, sample)
		for _, s := range c.Sources {
			if s.File == "" {
				require.NoError(t, source.Check(s), sample)
			}
		}
	}
}

func TestEveryKeyAndReasonIsDocumented(t *testing.T) {
	var all string
	for _, text := range pages(t) {
		all += text
	}
	for _, section := range []any{config.Config{}, config.Source{}, config.Tool{}, config.Policy{}, config.Model{}, schemas.Schedule{}, config.Alerts{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(section)) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
				assert.True(t, regexp.MustCompile("[`.]"+key+"`|\\b"+key+":").MatchString(all), key)
			}
		}
	}
	for _, meaning := range schemas.Meanings {
		assert.True(t, strings.Contains(page(t, "docs/decisions.md"), "`"+string(meaning.Reason)+"`"), meaning.Reason)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	for path, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), match[1]))
			assert.NoError(t, err, path)
		}
	}
}

func TestTheTestsThatProveTheGuaranteesExist(t *testing.T) {
	named := regexp.MustCompile("\\[`(Test\\w+)`\\]\\(([^)]+)\\)").FindAllStringSubmatch(page(t, "docs/guarantees.md"), -1)
	require.GreaterOrEqual(t, len(named), 8)
	for _, match := range named {
		code, err := os.ReadFile(filepath.Join(harness.Root(), "docs", match[2]))
		require.NoError(t, err)
		assert.True(t, strings.Contains(string(code), "func "+match[1]+"("), match[0])
	}
}
