package settle

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// pathKey is a name under which an action on a path is filed.
type pathKey struct {
	name string
	how  filing
}

type filing int

const (
	// exactly files a path as it is.
	exactly filing = iota
	// tailOfAbsolute files an absolute path under each relative one that it ends in.
	tailOfAbsolute
	// tailOfOtherFile is tailOfAbsolute where the tail is known to name another file: the path
	// is a dependency's, or it matches a declared source that has more of its folders.
	tailOfOtherFile
	// tailOfRelative files the tails of a relative path, which only a conversation may match so.
	tailOfRelative
	// under files a path under the folders that hold it.
	under
)

// mostSegments bounds the keys of one path; nobody names a file by more of its folders.
const mostSegments = 12

// pathIndex finds the actions on a path. Most paths are never asked about, so
// each file name's keys are made when it first is.
type pathIndex struct {
	actions []*critic.Action
	// sources holds the declared ones, as normal paths.
	sources map[string]bool

	// unfiled holds the paths whose keys are not made yet, by their last element.
	unfiled      map[string][]pathOf
	filed        map[pathKey][]*critic.Action
	foldersFiled bool
}

type pathOf struct {
	path   string
	action *critic.Action
}

func (x *pathIndex) find(key pathKey) []*critic.Action {
	if x.filed == nil {
		x.filed, x.unfiled = map[pathKey][]*critic.Action{}, map[string][]pathOf{}
		x.each(func(p pathOf) { x.unfiled[leaf(p.path)] = append(x.unfiled[leaf(p.path)], p) })
	}
	if key.how == under && !x.foldersFiled {
		x.foldersFiled = true
		x.each(x.fileFolders)
	}
	for _, p := range x.unfiled[leaf(key.name)] {
		x.fileTails(p)
	}
	delete(x.unfiled, leaf(key.name))
	return x.filed[key]
}

func (x *pathIndex) each(visit func(pathOf)) {
	for _, action := range x.actions {
		for _, target := range action.Targets {
			visit(pathOf{critic.NormalPath(target), action})
		}
	}
}

func (x *pathIndex) file(key pathKey, action *critic.Action) {
	addUnder(x.filed, []pathKey{key}, action)
}

func (x *pathIndex) fileTails(p pathOf) {
	x.file(pathKey{p.path, exactly}, p.action)
	if strings.HasPrefix(p.path, "//") {
		return
	}
	how := tailOfRelative
	if critic.IsAbsolute(p.path) {
		how = tailOfAbsolute
	}
	for _, tail := range slices.Backward(tails(p.path)) {
		if how == tailOfAbsolute && actions.InDependency(strings.TrimSuffix(p.path, tail)) {
			how = tailOfOtherFile
		}
		x.file(pathKey{tail, how}, p.action)
		if how == tailOfAbsolute && x.sources[tail] {
			how = tailOfOtherFile
		}
	}
}

func (x *pathIndex) fileFolders(p pathOf) {
	if strings.HasPrefix(p.path, "//") || p.action.Kind != critic.KindRead && p.action.Source.Field != critic.FieldArtifacts {
		return
	}
	for folder, depth := path.Dir(p.path), 0; len(folder) > 1 && depth < mostSegments/2; folder, depth = path.Dir(folder), depth+1 {
		x.file(pathKey{folder, under}, p.action)
		if critic.IsAbsolute(folder) {
			x.file(pathKey{leaf(folder), under}, p.action)
			x.file(pathKey{leaf(path.Dir(folder)) + "/" + leaf(folder), under}, p.action)
		}
	}
}

// pathKeys lists where an action on this path may be filed. A relative path
// equals an absolute one that ends in it; when loose, so does any longer path.
func pathKeys(want string, loose bool) []pathKey {
	keys := []pathKey{{want, exactly}}
	if strings.HasPrefix(want, "//") {
		return keys
	}
	if loose {
		want = strings.TrimPrefix(strings.TrimPrefix(want, "~/"), "../")
		keys = append(keys, pathKey{want, tailOfRelative})
	}
	keys = append(keys, pathKey{want, tailOfAbsolute}, pathKey{want, tailOfOtherFile})
	if loose || critic.IsAbsolute(want) {
		for _, tail := range tails(want) {
			keys = append(keys, pathKey{tail, exactly})
		}
	}
	return keys
}

// tails returns "c" and "b/c" for "a/b/c".
func tails(file string) []string {
	var found []string
	for end := len(file); len(found) < mostSegments; {
		if end = strings.LastIndexByte(file[:end], '/'); end < 0 {
			break
		}
		found = append(found, file[end+1:])
	}
	return found
}
