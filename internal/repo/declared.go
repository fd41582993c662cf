package repo

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
)

// declarations reads the declared key of .lacuna.yaml. It is a run record's, with artifacts, and targets that name files or folders.
type declarations struct {
	*Checkout
	// covered holds every item that the run says it covered.
	covered   map[string]bool
	artifacts []critic.Text
}

func (c *Checkout) readDeclared(record *critic.Record) (critic.Declared, []critic.Text, error) {
	node := c.options.Declared
	if node == nil || node.IsZero() || node.Tag == "!!null" {
		return critic.Declared{}, nil, nil
	}
	d := &declarations{Checkout: c, covered: map[string]bool{}}
	for i := range record.Stages {
		for _, coverage := range record.Stages[i].Covered {
			for _, item := range coverage.Items {
				d.covered[critic.NormalItem(item)] = true
			}
		}
	}
	plain, err := d.expand(node, "declared")
	if err != nil {
		return critic.Declared{}, nil, err
	}
	text, err := yaml.Marshal(map[string]*yaml.Node{"declared": plain})
	if err != nil {
		return critic.Declared{}, nil, err
	}
	read, err := formats.Read(formats.Input{Data: text})
	if err != nil {
		// The reader counts lines in the expanded text, not in .lacuna.yaml, so its line number is dropped.
		fault := regexp.MustCompile(`^line \d+[,:] `).ReplaceAllString(err.Error(), "")
		return critic.Declared{}, nil, fmt.Errorf("%s: %s", c.options.ConfigFile, fault)
	}
	if pointer, _, hasUnknownKey := strings.Cut(read.Context, ": "); hasUnknownKey {
		return critic.Declared{}, nil, d.fault(nodeAt(node, pointer), "%s is unknown", pointer)
	}
	read.Declared.EachPlace(func(at *critic.Place) { at.File, at.Line = c.options.ConfigFile, nodeAt(node, at.Pointer).Line })
	return read.Declared, d.artifacts, nil
}

func (d *declarations) fault(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s: line %d: %s", d.options.ConfigFile, node.Line, fmt.Sprintf(format, args...))
}

// expand returns a copy of the value under a key, as a run record would have it.
func (d *declarations) expand(node *yaml.Node, key string) (*yaml.Node, error) {
	plain := *node
	plain.Content, plain.Style = nil, node.Style&^yaml.FlowStyle
	for i := 0; i < len(node.Content); i++ {
		var err error
		child, name := node.Content[i], ""
		if node.Kind == yaml.MappingNode {
			i++
			plain.Content, name, child = append(plain.Content, child), child.Value, node.Content[i]
		}
		switch {
		case key == "declared" && name == "artifacts":
			plain.Content = plain.Content[:len(plain.Content)-1]
			if d.artifacts, err = d.globsOf(child); err != nil {
				return nil, err
			}
			continue
		case key == "targets" && namesFilesOrFolders(child):
			child, err = d.targetsOnDisk(child.Content[1], child.Content[0].Value == "dirs")
		default:
			child, err = d.expand(child, name)
		}
		if err != nil {
			return nil, err
		}
		plain.Content = append(plain.Content, child)
	}
	return &plain, nil
}

func namesFilesOrFolders(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && len(node.Content) == 2 && slices.Contains([]string{"dirs", "files"}, node.Content[0].Value)
}

// globsOf reads a glob or a list of them.
func (d *declarations) globsOf(node *yaml.Node) ([]critic.Text, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var globs []critic.Text
	for _, item := range items {
		glob := path.Clean(item.Value)
		if item.Kind != yaml.ScalarNode || item.Value == "" || !fs.ValidPath(glob) || !doublestar.ValidatePattern(glob) {
			return nil, d.fault(item, "expected a path or glob inside the checkout, found %q", item.Value)
		}
		globs = append(globs, critic.Text{Value: glob, At: critic.Place{File: d.options.ConfigFile, Line: item.Line}})
	}
	return globs, nil
}

// targetsOnDisk returns a list of the folders or files that globs match.
func (d *declarations) targetsOnDisk(node *yaml.Node, wantFolders bool) (*yaml.Node, error) {
	globs, err := d.globsOf(node)
	if err != nil {
		return nil, err
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, glob := range globs {
		matches := d.glob(glob.Value, wantFolders)
		if len(matches) == 0 {
			return nil, d.fault(node, "%s matches no %s; was it renamed?", glob.Value, map[bool]string{true: "folder", false: "file"}[wantFolders])
		}
		for _, match := range matches {
			list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: d.nameOf(match, glob.Value)})
		}
	}
	return list, nil
}

// glob returns the folders or files that match, and are neither hidden nor ignored.
func (c *Checkout) glob(glob string, wantFolders bool) []string {
	files, _ := c.files()
	base, _ := doublestar.SplitPattern(glob)
	listed := map[string]bool{}
	for _, name := range files.all {
		for ; (base == "." || strings.HasPrefix(name, base)) && name != "." && !listed[name]; name = path.Dir(name) {
			listed[name] = true
		}
	}
	matches, _ := doublestar.Glob(os.DirFS(c.root), glob)
	return slices.DeleteFunc(matches, func(name string) bool {
		info, err := os.Stat(c.onDisk(name))
		if err != nil || info.IsDir() != wantFolders || strings.HasPrefix(path.Base(name), ".") && !strings.HasPrefix(path.Base(glob), ".") {
			return true
		}
		// Git lists no empty folder, though it does not ignore it.
		entries, err := os.ReadDir(c.onDisk(name))
		return !listed[name] && (err != nil || len(entries) > 0)
	})
}

// nameOf names a target by what the glob's wildcards matched: de for locales/de or messages_de.po.
// A step may also give its path or file name, and then that is its name.
func (d *declarations) nameOf(match, glob string) string {
	const wildcards = "*?[]{}"
	name := path.Base(match)
	if first, last := strings.IndexAny(glob, wildcards), strings.LastIndexAny(glob, wildcards); first >= 0 {
		name = strings.TrimSuffix(strings.TrimPrefix(match, glob[:first]), glob[last+1:])
	}
	for _, spelling := range []string{name, match, strings.TrimPrefix(match, path.Dir(glob)+"/")} {
		if d.covered[critic.NormalItem(spelling)] {
			return spelling
		}
	}
	return name
}

// nodeAt follows a JSON pointer from /declared as far as it leads.
func nodeAt(node *yaml.Node, pointer string) *yaml.Node {
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/declared/"), "/") {
		if i, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && i < len(node.Content) {
			node = node.Content[i]
			continue
		}
		for i := 0; i+1 < len(node.Content) && node.Kind == yaml.MappingNode; i += 2 {
			if node.Content[i].Value == step {
				node = node.Content[i+1]
				break
			}
		}
	}
	return node
}
