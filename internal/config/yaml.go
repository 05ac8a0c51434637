package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/replenish/replenish/schemas"
)

const (
	// maxExpanded stops aliases from multiplying a small file into a huge one.
	maxExpanded = 4 * MaxFileBytes
	maxDepth    = 32
	maxKeyBytes = 200
	// maxKeys bounds one section, since the library compares every key with every other.
	maxKeys = 10_000
)

// lines maps a key's path, such as sources.erp.url, to the line it is on.
type lines map[string]int

// errorf blames a key, or the nearest enclosing key that was written.
func (l lines) errorf(path, format string, args ...any) error {
	nearest := path
	for l[nearest] == 0 && nearest != "" {
		nearest = nearest[:max(0, strings.LastIndex(nearest, "."))]
	}
	message := fmt.Sprintf(format, args...)
	if path != "" {
		message = path + ": " + message
	}
	return atLine(l[nearest], message)
}

func atLine(line int, message string) error {
	return fmt.Errorf("line %d: %s", max(1, line), schemas.Printable(schemas.Clip(message, schemas.MaxDetailLength)))
}

func under(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// decode has the library resolve aliases and merges, and fills the configuration from the result.
func decode(text []byte, into *Config) (lines, error) {
	root, err := parse(text)
	if err != nil {
		return nil, locate(text, err)
	}
	s := survey{lines: lines{}, sizes: map[*yaml.Node]int{}}
	if err := s.visit(root, "", 0); err != nil {
		return nil, err
	}
	var tree any
	if err := root.Decode(&tree); err != nil {
		return nil, errors.New(schemas.Printable(libraryPrefix.ReplaceAllString(err.Error(), "")))
	}
	return s.lines, fill(into, tree, s.lines)
}

var libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// parse returns the file's one document, which may be empty.
func parse(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return cmp.Or(root, &yaml.Node{}), nil
		case err != nil:
			return nil, err
		case document.Content[0].Tag == nullTag:
		case root != nil:
			return nil, errors.New("a second document starts here; remove the --- above it")
		default:
			root = document.Content[0]
		}
	}
}

// locate finds the line of a syntax error, as the first up to which the file fails in the same way.
// The library names the start of the enclosing section, or no line at all.
func locate(text []byte, failure error) error {
	all := bytes.SplitAfter(text, []byte("\n"))
	before := sort.Search(len(all)-1, func(i int) bool {
		_, err := parse(bytes.Join(all[:i+1], nil))
		return err != nil && err.Error() == failure.Error()
	})
	return atLine(before+1, libraryPrefix.ReplaceAllString(failure.Error(), ""))
}

const nullTag, mergeTag, textTag = "!!null", "!!merge", "!!str"

// survey notes where each key is, applies the limits, and marks every scalar as text. The library
// would otherwise turn SKU 007 into 7, and pass quantities through float64.
type survey struct {
	lines lines
	// size is that of the file so far with its aliases written out, and sizes that of each anchor.
	size  int
	sizes map[*yaml.Node]int
}

func (s *survey) visit(node *yaml.Node, path string, depth int) error {
	start := s.size
	aliased, whole := s.sizes[node.Alias]
	switch s.size += 1 + len(node.Value) + aliased; {
	case s.size > maxExpanded:
		return s.lines.errorf(path, "with its aliases written out, the file is larger than %d MiB", maxExpanded>>20)
	case depth > maxDepth:
		return atLine(node.Line, fmt.Sprintf("nested deeper than %d levels", maxDepth))
	case node.Kind == yaml.AliasNode && !whole:
		return s.lines.errorf(path, "*%s is inside the anchor that it names", node.Value)
	case node.Style&yaml.TaggedStyle != 0:
		return s.lines.errorf(path, "write a plain value here, with no YAML tag")
	case strings.ContainsRune(node.Value, utf8.RuneError):
		return s.lines.errorf(path, "this is not UTF-8; save the file as UTF-8")
	case node.Kind == yaml.ScalarNode && node.Tag != nullTag:
		node.Tag = textTag
	case node.Kind == yaml.MappingNode:
		if err := s.mapping(node, path, depth+1); err != nil {
			return err
		}
	case node.Kind == yaml.SequenceNode:
		for i, element := range node.Content {
			elementPath := under(path, strconv.Itoa(i+1))
			s.lines[elementPath] = element.Line
			if err := s.visit(element, elementPath, depth+1); err != nil {
				return err
			}
		}
	}
	if node.Anchor != "" {
		s.sizes[node] = s.size - start
	}
	return nil
}

func (s *survey) mapping(node *yaml.Node, path string, depth int) error {
	if len(node.Content) > 2*maxKeys {
		return s.lines.errorf(path, "more than %s", schemas.Count(maxKeys, "key"))
	}
	written := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Kind != yaml.ScalarNode || len(key.Value) > maxKeyBytes {
			return atLine(key.Line, "expected a short name before the colon")
		}
		keyPath, merge := under(path, key.Value), key.Tag == mergeTag
		s.lines[keyPath] = key.Line
		if line := written[key.Value]; line > 0 {
			return s.lines.errorf(keyPath, "already given on line %d", line)
		}
		if merge && !mergeable(value) {
			return s.lines.errorf(keyPath, "expected an alias of keys and values, such as *erp, or a list of them")
		}
		written[key.Value] = key.Line
		if err := cmp.Or(s.visit(key, keyPath, depth), s.visit(value, keyPath, depth)); err != nil {
			return err
		}
		if key.Tag = textTag; merge {
			key.Tag = mergeTag
		}
	}
	return nil
}

func mergeable(node *yaml.Node) bool {
	other := func(node *yaml.Node) bool { return cmp.Or(node.Alias, node).Kind != yaml.MappingNode }
	return !other(node) || node.Kind == yaml.SequenceNode && !slices.ContainsFunc(node.Content, other)
}
