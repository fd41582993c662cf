package agent

import (
	"os"
	"path/filepath"
	"strings"
)

// Repository returns the folder that stands for dir's repository: the main work
// tree, so that a repository's other work trees share what is left open.
// Outside a repository it is dir itself.
func Repository(dir string) string {
	tree := WorkTree(dir)
	link, _ := os.ReadFile(filepath.Join(tree, ".git"))
	gitDir, linked := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if !linked || filepath.Base(filepath.Dir(gitDir)) != "worktrees" {
		return tree
	}
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(tree, gitDir)
	}
	common := filepath.Dir(filepath.Dir(gitDir))
	if filepath.Base(common) == ".git" {
		common = filepath.Dir(common)
	}
	return resolved(common)
}

// WorkTree returns the top of the checkout that holds dir, or else dir.
func WorkTree(dir string) string {
	if !filepath.IsAbs(dir) {
		return dir
	}
	dir = resolved(dir)
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
