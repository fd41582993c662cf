package host

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"
)

const (
	serverName    = "lacuna"
	byteOrderMark = "\ufeff"
)

// Setup says where Lacuna goes in a host, and how the host calls it.
type Setup struct {
	Host *Host
	Home string
	// Project is the project's folder, or empty for all of the user's projects.
	Project string
	// Program is the path or name of the binary.
	Program string
	// Warn makes the hook tell the user of gaps, and never send the agent back.
	Warn bool
	// HasModel is set if a model reads each stop, which the user should not have to wait for.
	HasModel bool
}

// WakeCode is the exit code with which a hook in the background asks to wake the agent.
// Claude Code's own is 2, which Go also exits with when it crashes.
const WakeCode = 3

// inBackground reports whether the stop hook can run while the user goes on. It takes a POSIX shell.
func (s Setup) inBackground() bool {
	return s.HasModel && s.Host == Claude && runtime.GOOS != "windows"
}

// Change is an edit to one settings file.
type Change struct {
	Path string
	// Before is nil for a new file; After, for one that is left with nothing in it.
	Before, After []byte
}

// edit rewrites a settings file's text, given with no byte order mark, and with LF for a file all in CRLF.
type edit struct {
	path  string
	apply func(text []byte) ([]byte, error)
}

// Install returns the changes that add the hook and the MCP server. There are
// none if both are in place.
func (s Setup) Install() ([]Change, error) {
	server := editJSON(s.addServer)
	if s.Host == Codex {
		server = s.addTOMLServer
	}
	return plan(edit{s.hooksPath(), editJSON(s.addHooks)}, edit{s.serversPath(), server})
}

// Uninstall returns the changes that take out what Install added.
func (s Setup) Uninstall() ([]Change, error) {
	server := editJSON(removeServer)
	if s.Host == Codex {
		server = removeTOMLServer
	}
	return plan(edit{s.hooksPath(), editJSON(s.removeHooks)}, edit{s.serversPath(), server})
}

// NextStep is what the user must still do in the host, if anything.
func (s Setup) NextStep() string {
	switch {
	case s.Host == Codex:
		return "Codex skips a hook until you trust it: start Codex and review it under /hooks."
	case s.Project != "":
		return "It applies from the next session in this project, once " + s.Host.Title + " trusts the folder."
	default:
		return "It applies from the next session of " + s.Host.Title + "."
	}
}

func (s Setup) folder() string {
	if s.Project != "" {
		return filepath.Join(s.Project, s.Host.folder)
	}
	return s.Host.userFolder(s.Home)
}

func (s Setup) hooksPath() string { return filepath.Join(s.folder(), s.Host.hooksFile) }

func (s Setup) serversPath() string {
	switch {
	case s.Host == Claude && s.Project != "":
		return filepath.Join(s.Project, ".mcp.json")
	case s.Host == Claude:
		return filepath.Join(cmp.Or(os.Getenv(Claude.folderVariable), s.Home), ".claude.json")
	case s.Host == Codex:
		return filepath.Join(s.folder(), "config.toml")
	case s.Host == Cursor:
		return filepath.Join(s.folder(), "mcp.json")
	default:
		return s.hooksPath()
	}
}

func (s Setup) hookCommand(background bool) (string, error) {
	program, err := syntax.Quote(filepath.ToSlash(s.Program), syntax.LangBash)
	if err != nil {
		return "", fmt.Errorf("a shell cannot run %q: %w", s.Program, err)
	}
	command := program + " hook"
	if s.Warn {
		command += " --warn"
	}
	if background {
		return fmt.Sprintf("%s --background || exit $(($? == %d ? 2 : 1))", command, WakeCode), nil
	}
	// Every host takes exit code 1 as a warning. Gemini CLI would take the 127 of
	// a removed binary as a block, on every stop. Windows PowerShell has no "||".
	if runtime.GOOS != "windows" {
		command += " || exit 1"
	}
	return command, nil
}

// isHook recognises Lacuna's hook command, wherever the binary was when it was installed.
func (s Setup) isHook(command string) bool {
	command, _, _ = strings.Cut(command, "||")
	words, _ := shell.Fields(command, func(string) string { return "" })
	for i := 1; i < len(words); i++ {
		program := words[i-1]
		if words[i] == "hook" && (program == filepath.ToSlash(s.Program) || strings.TrimSuffix(filepath.Base(program), ".exe") == serverName) {
			return true
		}
	}
	return false
}

// plan works out every change before any is made, so one unreadable file leaves all untouched.
func plan(edits ...edit) ([]Change, error) {
	var changes []Change
	for _, e := range edits {
		if len(changes) == 0 || changes[len(changes)-1].Path != e.path {
			before, err := os.ReadFile(e.path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			changes = append(changes, Change{Path: e.path, Before: before, After: before})
		}
		change := &changes[len(changes)-1]
		after, err := e.keepingStyle(change.After)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; nothing was changed", e.path, err)
		}
		change.After = after
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return bytes.Equal(c.Before, c.After) }), nil
}

func (e edit) keepingStyle(original []byte) ([]byte, error) {
	text, marked := bytes.CutPrefix(original, []byte(byteOrderMark))
	plain := text
	if bytes.Count(text, []byte("\r\n")) == bytes.Count(text, []byte("\n")) {
		plain = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	edited, err := e.apply(bytes.Clone(plain))
	switch {
	case err != nil || bytes.Equal(edited, plain):
		return original, err
	case len(edited) == 0:
		return nil, nil
	case len(plain) < len(text):
		edited = bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}
	if marked {
		edited = append([]byte(byteOrderMark), edited...)
	}
	return edited, nil
}

// Apply makes the change in one step. It keeps the file's permissions, and
// writes through a link, as a dotfiles manager expects.
func (c Change) Apply() error {
	path := c.Path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if c.After == nil {
		info, err := os.Lstat(c.Path)
		if err != nil || info.Mode().IsRegular() {
			return os.Remove(c.Path)
		}
		if filepath.Ext(c.Path) == ".json" {
			c.After = []byte("{}\n")
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(c.After))
}
