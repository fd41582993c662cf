package testfiles

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// followLinks lists files again under the paths that symbolic links give them, for the runners that report such a path.
// A path among mayBeFolders counts if it is a link to a folder.
func (in *Inventory) followLinks(mayBeFolders []string) {
	links := slices.DeleteFunc(mayBeFolders, func(name string) bool {
		_, err := os.Readlink(filepath.Join(in.root, name))
		return err != nil
	})
	for _, f := range in.files {
		if f.isLink {
			links = append(links, f.path)
		}
	}
	if len(links) == 0 {
		return
	}
	originals := slices.SortedFunc(slices.Values(in.files), func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	root, _ := filepath.EvalSymlinks(in.root)
	followed := map[string]bool{}
	for _, link := range links {
		target, err := filepath.EvalSymlinks(filepath.Join(in.root, link))
		if err != nil {
			continue
		}
		target = filepath.ToSlash(strings.TrimPrefix(target, root+string(filepath.Separator)))
		first, _ := slices.BinarySearchFunc(originals, target, func(f *file, name string) int { return cmp.Compare(f.path, name) })
		for _, f := range originals[first:] {
			below, found := strings.CutPrefix(f.path, target)
			if !found {
				break
			}
			if f.language.reportsLinks && (below == "" || below[0] == '/') {
				linked := *f
				linked.path, linked.original, linked.leftOut = link+below, f, true
				in.files, followed[link] = append(in.files, &linked), true
			}
		}
	}
	// Any other link stays listed, so that its results are not credited to another file of the same name.
	in.files = slices.DeleteFunc(in.files, func(f *file) bool { return f.isLink && followed[f.path] })
}

// resolved is the file itself, whichever path led to it.
func (f *file) resolved() *file { return cmp.Or(f.original, f) }
