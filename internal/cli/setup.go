package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/examples"
	"github.com/replenish/replenish/internal/cli/doctor"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

func (c *cli) init() *cobra.Command {
	var example string
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a commented configuration",
		Long:  "Writes a configuration to edit. With --example, it has a source for one of:\n  " + strings.Join(exampleNames(), ", "),
		Example: `  replenish init
  replenish init --example sql-dbhub`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			files, err := c.initialFiles(example)
			if err != nil {
				return err
			}
			paths := slices.Sorted(maps.Keys(files))
			if err := createAll(paths, files); err != nil {
				return err
			}
			if c.format == jsonLines {
				return schemas.NewEncoder(c.out).Encode(map[string][]string{"wrote": paths})
			}
			c.print("Wrote %s. Describe your source there, then try: replenish doctor", strings.Join(paths, " and "))
			return nil
		},
	}
	command.Flags().Var(choice(&example, exampleNames()...), "example", "start from the source for this system")
	return command
}

func exampleNames() (names []string) {
	folders, _ := examples.Sources.ReadDir("sources") // It is built in.
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return names
}

// initialFiles gives the text of each file that init writes, by its path.
func (c *cli) initialFiles(example string) (map[string][]byte, error) {
	if example == "" {
		return map[string][]byte{c.configFile: examples.Configuration}, nil
	}
	folder, files := path.Join("sources", example), map[string][]byte{}
	entries, err := examples.Sources.ReadDir(folder)
	for _, entry := range entries {
		target := filepath.Join(filepath.Dir(c.configFile), entry.Name())
		if entry.Name() == config.DefaultFile {
			target = c.configFile
		}
		if files[target], err = examples.Sources.ReadFile(path.Join(folder, entry.Name())); err != nil {
			break
		}
	}
	return files, err
}

// createAll writes every file or none, and replaces nothing.
func createAll(paths []string, texts map[string][]byte) error {
	var created []string
	for _, name := range paths {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err == nil {
			created = append(created, name)
			_, err = file.Write(texts[name])
			err = cmp.Or(err, file.Close())
		}
		if err == nil {
			continue
		}
		for _, ours := range created {
			_ = os.Remove(ours)
		}
		if errors.Is(err, fs.ErrExist) {
			return usagef("%s exists already, and was left as it is; move it, or name another place with --config", name)
		}
		return usage(err)
	}
	return nil
}

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Try each connection, and say what to fix",
		Long: `Connects to each source, names its edition and tools, shows five mapped rows, looks one up as
evidence, reads any sales and purchase orders, and makes one model call.
It decides nothing and stores nothing.`,
		Example: "  replenish doctor --source erp",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			loaded, err := c.loadConfig()
			if err != nil {
				return err
			}
			problems, err := doctor.Examine(command.Context(), loaded, c.dataDir, c.sourceName(), c.out)
			if err == nil && problems > 0 {
				return fmt.Errorf("%s to fix", schemas.Count(problems, "thing"))
			}
			return err
		},
	}
}
