package steps

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// caller is the script, make or terminal that called Lacuna.
type caller struct {
	// Process is different each time that the caller is started.
	Process string    `json:"process"`
	Started time.Time `json:"started,omitzero"`
	// Script is the same each time that a script or make is started in the same way. A terminal has none.
	Script string `json:"script,omitempty"`
}

// startTolerance is how much later than its Started a caller may have begun.
const startTolerance = 20 * time.Millisecond

// process is what the system tells of a process.
type process struct {
	pid, parent int
	args        []string
	started     time.Time
	// ticks is the start as the system counts it, which tells two processes of one pid apart.
	ticks string
}

var (
	shells = []string{"sh", "bash", "dash", "ash", "ksh", "zsh"}
	// wrappers only pass a command on.
	wrappers = []string{"xargs", "parallel", "timeout", "time", "sudo", "find", "flock", "lacuna"}
)

func findCaller() caller {
	p, known := readProcess(os.Getppid())
	if !known {
		return caller{Process: strconv.Itoa(os.Getppid())}
	}
	for {
		parent, known := readProcess(p.parent)
		// A subshell has the arguments of the shell that it was forked from.
		if !known || !p.passesOn() && !slices.Equal(p.args, parent.args) {
			break
		}
		p = parent
	}
	found := caller{Process: strconv.Itoa(p.pid) + "@" + p.ticks, Started: p.started}
	if script := p.script(); script != nil {
		// Arguments may hold secrets, and are only ever compared.
		sum := sha256.Sum256([]byte(strings.Join(script, "\x00")))
		found.Script = hex.EncodeToString(sum[:8])
	}
	return found
}

func (p *process) program() string { return filepath.Base(p.args[0]) }

func (p *process) passesOn() bool {
	return slices.Contains(wrappers, p.program()) || slices.Contains(shells, p.program()) && slices.ContainsFunc(p.args[1:], givesCommand)
}

// givesCommand reports whether a shell's argument is -c, alone or among other letters.
func givesCommand(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
}

// script returns the name and arguments of the script or make that the process runs, or nil.
func (p *process) script() []string {
	if p.program() == "make" || p.program() == "gmake" {
		return append([]string{"make"}, p.args[1:]...)
	}
	at := 1 + slices.IndexFunc(p.args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	// An editor's terminal starts its shell with a file of settings, which is no script.
	isTerminal := slices.Contains(p.args, "--init-file") || slices.Contains(p.args, "--rcfile")
	if at == 0 || !slices.Contains(shells, p.program()) || p.passesOn() || isTerminal {
		return nil
	}
	return append([]string{filepath.Base(p.args[at])}, p.args[at+1:]...)
}
