package actions

import (
	"slices"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// skips is the set of ways in which a script may have ended without finishing a step.
type skips uint8

const (
	// optional: the script can end well without it.
	optional skips = 1 << iota
	// inBranch: it is skipped with the rest of its branch, or of a loop that is not entered.
	inBranch
	// behindWork: it is skipped if earlier work fails, and the exit code would not show that.
	behindWork
	// ifFailed: it is skipped if something earlier fails the script.
	ifFailed
	// detached: it runs in the background, and nothing waits for it.
	detached

	// conditional holds the ways that take no failure.
	conditional = optional | inBranch | detached
)

// skipsIfFailed returns what the step's failure means for one that runs only after its
// success. With hidden, that failure does not reach the script's exit code.
func (s *step) skipsIfFailed(hidden bool) skips {
	switch {
	case s.probes() && hidden:
		return optional
	case s.works() && hidden:
		return behindWork | ifFailed
	case s.probes() || s.works():
		return ifFailed
	default:
		return 0
	}
}

// probes reports whether the step asks a question, as `[ -f x ]` does, so that "no" is an ordinary answer.
func (s *step) probes() bool {
	return oneOf(s.argv[0], "[", "[[", "test", "command", "which", "type", "hash", "false", "exit", "return", "grep", "rg", "cmp", "diff",
		"pgrep") ||
		s.argv[0] == "git" && s.has("--quiet", "--exit-code", "--is-ancestor") &&
			s.has("diff", "diff-index", "rev-parse", "show-ref", "merge-base")
}

// works reports whether the step does real work. One that only prepares, as cd and mkdir do, is assumed to succeed.
func (s *step) works() bool { return !trivial()[s.argv[0]] && s.argv[0] != "mkdir" && !s.probes() }

// wrapperSkips reads the flags with which a wrapper may not run its command, or not wait for it.
func wrapperSkips(words []string) skips {
	if len(words) < 3 {
		return 0
	}
	has := func(args []string, matches func(flag string) bool) bool {
		return slices.ContainsFunc(args[:len(args)-len(wrappedCommand(args))], matches)
	}
	switch {
	case words[0] == "xargs" && has(words[1:], func(flag string) bool { return hasAnyPrefix(flag, "--no-run-if-empty", "-I", "-r", "-0r") }),
		words[1] == "-n" && oneOf(words[0], "bash", "sh"):
		return optional
	case oneOf(words[0], "docker", "podman") && has(words[2:],
		func(flag string) bool { return oneOf(flag, "-d", "--detach", "-dit", "-itd") }):
		return detached
	default:
		return 0
	}
}

// mayHaveSkipped reports whether the script could have ended as it did without the step.
func (sc *script) mayHaveSkipped(s *step) bool {
	silent := strings.TrimSpace(sc.call.Output) == ""
	return s.skips&conditional != 0 || s.skips&ifFailed != 0 && sc.exitedBadly ||
		s.skips&behindWork != 0 && (silent || sc.signs.showFailure()) || silent && s.has("--if-present")
}

// printers counts the steps of a script that may have printed its output.
type printers struct {
	all       int
	byCommand map[string]int
	byBranch  map[int]int
	byBoth    map[commandInBranch]int
	// printed reports whether any of them did.
	printed func() bool
}

type commandInBranch struct {
	command string
	branch  int
}

func (sc *script) printers() *printers {
	if sc.knownPrinters != nil {
		return sc.knownPrinters
	}
	steps, call := sc.steps, sc.call
	p := &printers{byCommand: map[string]int{}, byBranch: map[int]int{}, byBoth: map[commandInBranch]int{}}
	p.printed = sync.OnceValue(func() bool { return printsWork(steps, call) })
	for i := range steps {
		if s := &steps[i]; s.works() && !s.piped {
			command := commandText(s.argv)
			p.all++
			p.byCommand[command]++
			p.byBranch[s.branch]++
			p.byBoth[commandInBranch{command, s.branch}]++
		}
	}
	sc.knownPrinters = p
	return p
}

// showsRun reports whether the output holds something that only this action can have printed.
func (sc *script) showsRun(action *critic.Action, origin *step) bool {
	signs := &sc.signs
	switch shown := signs.outcomeOf(action.Kind); {
	case shown == critic.Succeeded, action.Kind == critic.KindTest && (signs.summary || signs.showFailedTests()):
		return sc.suspects.only[action.Kind] == action.Command
	case shown != "" && action.Kind != critic.KindTest && signs.checkFailed:
		return sc.suspects.only[critic.KindCheck] == action.Command
	default:
		p := sc.printers()
		own := p.byCommand[action.Command]
		// Any step of a branch shows that it was taken.
		if origin.skips&conditional == inBranch && !signs.showFailure() {
			own += p.byBranch[origin.branch] - p.byBoth[commandInBranch{action.Command, origin.branch}]
		}
		return own == p.all && p.printed()
	}
}

// printsWork reports whether some line of the output is not the shell's own, an echo's or a probe's.
func printsWork(steps []step, call *critic.Call) bool {
	// What these print cannot be told from the script's text.
	if slices.ContainsFunc(steps, func(s step) bool {
		return !s.works() && !s.filtered && !oneOf(s.argv[0], "[", "[[", "test", "true", "false", ":", "cd", "set", "read", "sleep", "wait",
			"exit", "return", "break", "continue") &&
			(s.argv[0] != "echo" || strings.ContainsAny(strings.Join(s.argv, ""), `$\`))
	}) {
		return false
	}
	var echoes strings.Builder
	for i := range steps {
		if argv := steps[i].argv; argv[0] == "echo" {
			echoes.WriteString(strings.Join(argv, " ") + "\n")
		}
	}
	for line := range strings.Lines(call.Output) {
		line = strings.TrimSpace(line)
		if !hasAnyPrefix(line, "+", "$ ", "##[", "shell: ", "bash: ", "sh: ", "/bin/", "zsh:") &&
			!strings.Contains(call.Input, line) && !strings.Contains(echoes.String(), line+"\n") {
			return true
		}
	}
	return false
}
