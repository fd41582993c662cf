package critic

import (
	"path"
	"strings"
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
	// tailOfRelative does the same for a relative path, which only a conversation may match so.
	tailOfRelative
	// under files a path under the folders that hold it.
	under
)

// mostSegments bounds the keys of one path; nobody names a file by more of its folders.
const mostSegments = 12

func (l *Ledger) filePath(action *Action, target string) {
	file := func(name string, how filing) {
		if key := (pathKey{name, how}); len(l.byPath[key]) == 0 || l.byPath[key][len(l.byPath[key])-1] != action {
			l.byPath[key] = append(l.byPath[key], action)
		}
	}
	target = NormalPath(target)
	if file(target, exactly); strings.HasPrefix(target, "//") {
		return
	}
	how := tailOfRelative
	if isAbsolute(target) {
		how = tailOfAbsolute
	}
	for _, tail := range tails(target) {
		file(tail, how)
	}
	if action.Kind != KindRead && action.Source.Field != FieldArtifacts {
		return
	}
	for folder, depth := path.Dir(target), 0; len(folder) > 1 && depth < mostSegments/2; folder, depth = path.Dir(folder), depth+1 {
		if file(folder, under); how == tailOfAbsolute {
			file(leaf(folder), under)
			file(leaf(path.Dir(folder))+"/"+leaf(folder), under)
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
	keys = append(keys, pathKey{want, tailOfAbsolute})
	if loose || isAbsolute(want) {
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

func isAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || strings.Index(file, ":/") == 1
}
