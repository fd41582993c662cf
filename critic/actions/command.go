package actions

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// interpretSteps returns the actions of a script, each with its outcome.
func (in *Interpreter) interpretSteps(steps []step, call *critic.Call) []critic.Action {
	steps = withTrace(steps, call.Output)
	done, origins := make([][]critic.Action, 0, 16), make([]*step, 0, 16)
	for i := range steps {
		if actions := in.interpretStep(&steps[i]); len(actions) > 0 {
			done = append(done, actions)
			for range actions {
				origins = append(origins, &steps[i])
			}
		}
	}
	sc := script{call: call, steps: steps, actions: concat(done), origins: origins}
	return sc.judge()
}

// concat is slices.Concat, without the copy of a lone list. Most scripts do one thing.
func concat(lists [][]critic.Action) []critic.Action {
	if len(lists) == 1 {
		return lists[0]
	}
	return slices.Concat(lists...)
}

func (in *Interpreter) interpretStep(s *step) []critic.Action {
	if trivial()[s.argv[0]] && len(s.writes)+len(s.reads) == 0 {
		return nil
	}
	command := commandText(s.argv)
	actions := in.interpretProgram(s, command)
	if len(s.writes) > 0 {
		// What a program prints into a file is a result; what echo or cat prints is an edit.
		printed := !trivial()[s.argv[0]] && !oneOf(s.argv[0], "cat", "sed", "awk", "jq", "head", "tail")
		actions = append(actions, critic.Action{Kind: critic.KindWrite, Targets: s.resolve(s.writes), Inert: printed})
	}
	if len(s.reads) > 0 {
		actions = append(actions, critic.Action{Kind: critic.KindRead, Targets: s.resolve(s.reads)})
	}
	onlyAsks := s.asksAboutItself(command) || s.asksAboutArgument() || s.setsUp()
	for i := range actions {
		actions[i].Command, actions[i].Typed, actions[i].OnlyAsks = command, s.typed, onlyAsks
	}
	s.shareSetting(actions)
	return actions
}

// commandText spells a command so that two spellings of one command are equal.
func commandText(argv []string) string {
	if len(argv) > 2 && taskRunners()[argv[0]] && oneOf(argv[1], "run", "run-script") {
		argv = append([]string{argv[0]}, argv[2:]...)
	}
	if len(argv) > 1 && interpreters()[argv[0]] && strings.HasSuffix(argv[1], ".sh") {
		argv = argv[1:]
	}
	return strings.TrimPrefix(strings.Join(argv, " "), "./")
}

func (in *Interpreter) interpretProgram(s *step, command string) []critic.Action {
	program := s.argv[0]
	for _, check := range in.checks {
		if words := strings.Fields(command); len(words) >= len(check.argv) && slices.Equal(words[:len(check.argv)], check.argv) {
			return s.actionsOf(words[len(check.argv):], check.kinds...)
		}
	}
	if trivial()[program] {
		return nil
	}
	// To df and its like, a lone -h is not a request for help.
	if s.asksAboutItself(command) && (isCheckProgram(program) || s.argv[len(s.argv)-1] != "-h") {
		return inertActions(critic.KindCommand)
	}
	if s.setsUp() {
		return inertActions(critic.KindInstall)
	}
	if actions := s.interpretSpecial(); actions != nil {
		return actions
	}
	if kinds, args := lookUp(s.argv); kinds != nil {
		actions := s.actionsOf(args, kinds...)
		// "| tail -5" reads nothing of its own.
		if s.piped && isReader(program) && len(actions[0].Targets) == 0 && !s.repeated && !oneOf(program, "git", "gh") {
			return nil
		}
		return actions
	}
	switch {
	case interpreters()[program] && (!taskRunners()[program] || len(s.argv) > 1 && looksLikePath(s.argv[1])):
		return s.interpretScript()
	case taskRunners()[program]:
		return s.interpretTasks()
	case strings.Contains(program, "/") || path.Ext(program) != "":
		return s.interpretScriptFile(program, s.argv[1:])
	}
	return s.interpretUnknown()
}

// longestSubcommand spares lookUp the copying of a script or a message.
const longestSubcommand = 32

// lookUp finds argv in the table of programs, and returns the arguments after the match.
func lookUp(argv []string) (kinds []critic.Kind, args []string) {
	name := argv[0]
	kinds, args = programs()[name], argv[1:]
	for i, matched := 1, 0; i < len(argv) && matched < 2; i++ {
		switch arg := argv[i]; {
		case oneOf(arg, "-C", "-c", "-R", "--repo", "--git-dir", "--work-tree", "--prefix", "--filter", "--dir", "-f", "-n", "-scheme",
			"-project", "-workspace", "-destination"):
			i++
		case hasAnyPrefix(arg, "-", "+"):
		case len(arg) > longestSubcommand:
			return kinds, args
		default:
			name, matched = name+" "+arg, matched+1
			if longer := programs()[name]; longer != nil {
				kinds, args = longer, argv[i+1:]
			}
		}
	}
	return kinds, args
}

// actionsOf returns an action of each kind, with what the arguments say of its targets and scope.
func (s *step) actionsOf(args []string, kinds ...critic.Kind) []critic.Action {
	actions := make([]critic.Action, len(kinds))
	for i, kind := range kinds {
		action := &actions[i]
		action.Kind = kind
		if kind == critic.KindTest || kind == critic.KindLint || kind == critic.KindBuild {
			action.Lacks = lacking()[s.argv[0]]
		}
		switch kind {
		case critic.KindTest:
			s.scopeTests(action, args)
		case critic.KindLint, critic.KindTypecheck:
			action.Setting = s.lintSetting(args)
		case critic.KindRead:
			action.Targets, action.Partial = s.operands(args), s.readsPart(args)
		case critic.KindWrite, critic.KindDelete:
			action.Targets, action.Inert = s.operands(args), s.leavesCodeAlone()
			if oneOf(s.argv[0], "cp", "rsync") && len(action.Targets) > 1 {
				action.Targets = action.Targets[len(action.Targets)-1:]
			}
		default:
		}
		if s.isDryRun(kind) {
			action.Outcome = critic.Hollow
		}
	}
	return actions
}

// inertActions returns an action of each kind that has no targets and leaves the code as it was.
func inertActions(kinds ...critic.Kind) []critic.Action {
	actions := make([]critic.Action, len(kinds))
	for i, kind := range kinds {
		actions[i] = critic.Action{Kind: kind, Inert: true}
	}
	return actions
}

// Retyped returns a script that runs an action's command again, in the same folder.
func Retyped(a *critic.Action) string {
	if a.Setting == nil || a.Setting.Dir == "" {
		return a.Typed
	}
	if strings.ContainsAny(a.Setting.Dir, " \t\n;&|<>()'\"`") {
		return "cd '" + strings.ReplaceAll(a.Setting.Dir, "'", `'\''`) + "' && " + a.Typed
	}
	return "cd " + a.Setting.Dir + " && " + a.Typed
}
