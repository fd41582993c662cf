package repo

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// git runs git in the checkout, and returns what it prints.
func (c *Checkout) git(args ...string) (string, error) {
	return c.runGit("", new(strings.Builder), args...)
}

func (c *Checkout) runGit(input string, stdout *strings.Builder, args ...string) (string, error) {
	// A repository's own settings must not start a program, nor must a check hold up another git command.
	cmd := exec.Command("git", append([]string{"-C", c.root, "-c", "core.fsmonitor=false", "--no-optional-locks"}, args...)...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), stdout, &stderr
	err := cmd.Run()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("--repo needs git, which is not on PATH")
	case err != nil:
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}

func splitPaths(output string) []string {
	paths := strings.Split(output, "\x00")
	return paths[:len(paths)-1]
}

// readCommitTime returns when HEAD was committed, or zero where git tracks nothing.
func (c *Checkout) readCommitTime() time.Time {
	output, _ := c.git("log", "-1", "--no-show-signature", "--format=%ct")
	seconds, err := strconv.ParseInt(strings.TrimSpace(output), 10, 64)
	if tracked, _ := c.tracked(); err != nil || len(tracked) == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// changedSince lists the files that differ from a commit, whether or not the change is committed.
func (c *Checkout) changedSince(commit string) ([]string, error) {
	files, err := c.files()
	if err != nil {
		return nil, err
	}
	output, err := c.git("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--relative", commit, "--")
	return append(splitPaths(output), files.untracked()...), err
}

// readUncommitted returns the set of files that differ from HEAD.
func (c *Checkout) readUncommitted() map[string]bool {
	changed, _ := c.changedSince("HEAD")
	set := make(map[string]bool, len(changed))
	for _, name := range changed {
		set[name] = true
	}
	return set
}

// branchPoint returns the commit at which HEAD left its base, or "" if it is on that base or git has none.
func (c *Checkout) branchPoint() (string, error) {
	if c.options.Base != "" {
		commit, err := c.git("merge-base", "--end-of-options", c.options.Base, "HEAD")
		if err != nil {
			return "", fmt.Errorf("--base %s: %w", c.options.Base, err)
		}
		return strings.TrimSpace(commit), nil
	}
	head, _ := c.git("rev-parse", "HEAD")
	for _, base := range []string{
		os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"), "origin/" + os.Getenv("GITHUB_BASE_REF"), "origin/" + os.Getenv("CI_DEFAULT_BRANCH"),
		"origin/HEAD", "origin/main", "origin/master", "main", "master",
	} {
		if base == "" || base == "origin/" {
			continue
		}
		if commit, err := c.git("merge-base", "--end-of-options", base, "HEAD"); err == nil {
			return strings.TrimSpace(strings.TrimPrefix(commit, head)), nil
		}
	}
	return "", nil
}

// errShallow is returned where a clone has too little history to say what changed.
var errShallow = errors.New("this clone has only one commit, so nothing shows what changed; " +
	"fetch its history (fetch-depth: 0 in actions/checkout), or name a commit with --base")

// lastCommitChanges lists the files that differ from HEAD's parent. A first commit changes every file.
func (c *Checkout) lastCommitChanges() ([]string, error) {
	if _, err := c.git("rev-parse", "--verify", "--quiet", "HEAD~1"); err == nil {
		return c.changedSince("HEAD~1")
	}
	if shallow, _ := c.git("rev-parse", "--is-shallow-repository"); strings.TrimSpace(shallow) == "true" {
		return nil, errShallow
	}
	files, err := c.files()
	if err != nil {
		return nil, err
	}
	return files.all, nil
}
