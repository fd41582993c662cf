package actions

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// interpretTasks reads a task runner's command by the names of its tasks.
func (s *step) interpretTasks() []critic.Action {
	var kinds []critic.Kind
	var args, excluded []string
	program, named := s.argv[0], false
	// Most runners take one task and pass it the rest; build tools take several.
	takesMany := oneOf(program, "make", "gradle", "mvn", "sbt", "turbo", "nx", "rake", "task", "just", "mage", "invoke", "inv", "lein")
	for i := 1; i < len(s.argv); i++ {
		arg := s.argv[i]
		switch {
		case arg == "--" || named && !takesMany:
			args, i = append(args, s.argv[i:]...), len(s.argv)
		case arg == "-x" && i+1 < len(s.argv):
			excluded, i = append(excluded, s.argv[i+1]), i+1
		case oneOf(arg, "-C", "-f", "-p", "-w", "-F", "-pl", "--filter", "--prefix", "--workspace", "--dir", "--cwd", "workspace") &&
			(arg != "-w" || program == "npm"):
			i++
		case arg == "--tests" && i+1 < len(s.argv):
			args, i = append(args, arg, s.argv[i+1]), i+1
		case strings.HasPrefix(arg, "-") || strings.Contains(arg, "="):
			args = append(args, arg)
		case !oneOf(arg, "run", "run-script", "run-many", "task", "r"):
			named, kinds = true, append(kinds, taskKinds(program, arg)...)
		}
	}
	if program == "make" && !named {
		kinds = []critic.Kind{critic.KindBuild}
	}
	if slices.Contains(excluded, "test") {
		kinds = slices.DeleteFunc(kinds, func(kind critic.Kind) bool { return kind == critic.KindTest })
	}
	if len(kinds) == 0 {
		return opaque()
	}
	slices.Sort(kinds)
	return s.actionsOf(args, slices.Compact(kinds)...)
}

// taskKinds adds what a build tool's lifecycle implies to what a task's name says.
func taskKinds(program, task string) []critic.Kind {
	switch {
	case program == "gradle" && task == "build", program == "mvn" && oneOf(task, "package", "verify", "install"):
		return []critic.Kind{critic.KindBuild, critic.KindTest}
	case task == "all":
		return []critic.Kind{critic.KindBuild}
	default:
		return nameKinds(task)
	}
}

// interpretScript reads a call of an interpreter.
func (s *step) interpretScript() []critic.Action {
	for i, arg := range s.argv[1:] {
		switch {
		case arg == "--test":
			return s.actionsOf(s.argv[i+2:], critic.KindTest)
		case oneOf(arg, "--check", "-n", "-l"):
			return inertActions(critic.KindLint)
		case oneOf(arg, "-c", "-e", "-"):
			return s.interpretInline(s.stdin + strings.Join(s.argv[i+2:], " "))
		case !strings.HasPrefix(arg, "-"):
			return s.interpretScriptFile(arg, s.argv[i+2:])
		}
	}
	return s.interpretInline(s.stdin)
}

// interpretInline reads a script whose source is in the command. Only its file access is told.
func (s *step) interpretInline(source string) []critic.Action {
	actions := []critic.Action{{Kind: critic.KindCommand, Opaque: containsAny(source, "subprocess", "child_process", "os.system"),
		Inert: true}}
	source = strings.ReplaceAll(strings.ReplaceAll(source, "stdout.write(", ""), "stderr.write(", "")
	if containsAny(source, ".write(", ".write_text(", ".writelines(", "writeFile", "appendFile", "File.write", "json.dump(", "os.remove(",
		"shutil.", ".unlink", ".rename(") {
		var files []string
		scanLiterals(source, func(_, literal string) {
			if IsFile(literal) {
				files = append(files, literal)
			}
		})
		actions = append(actions, critic.Action{Kind: critic.KindWrite, Targets: s.resolve(files), Inert: len(files) == 0})
	}
	return actions
}

func (s *step) interpretScriptFile(file string, args []string) []critic.Action {
	if IsTestFile(file) {
		return []critic.Action{{Kind: critic.KindTest, Targets: []string{file}, Partial: true}}
	}
	var kinds []critic.Kind
	// A built binary may be called anything.
	if !IsScratch(file) || path.Ext(file) != "" {
		kinds = nameKinds(path.Base(file))
	}
	// In "./build.sh test" the argument says what is done.
	if len(args) > 0 && len(taskWords()[args[0]]) == 1 && (len(kinds) == 0 || kinds[0] == critic.KindBuild && args[0] == "test") {
		kinds, args = nameKinds(args[0]), args[1:]
	}
	if len(kinds) == 0 && strings.Contains(file, "ci/") {
		kinds = nameKinds("ci")
	}
	switch {
	case len(kinds) > 0:
		return s.actionsOf(args, kinds...)
	case path.Base(file) == "manage.py":
		// Django's is a program with subcommands, not a script of the project.
		s.argv = append([]string{"manage"}, args...)
		return s.interpretUnknown()
	case path.Ext(file) == "" && !containsAny(file, "script", "tools/", "hack/") &&
		(len(args) == 0 || !oneOf(args[0], "check", "verify", "ci")):
		return s.interpretUnknown()
	default:
		return opaque()
	}
}

// opaque is a script or task of the project, whose work the record does not show.
func opaque() []critic.Action { return []critic.Action{{Kind: critic.KindCommand, Opaque: true}} }

// interpretUnknown reads a program that the tables lack by its subcommands, as a tool is read by its name.
func (s *step) interpretUnknown() []critic.Action {
	subcommands := s.argv[1:min(len(s.argv), 4)]
	actions := []critic.Action{{Kind: critic.KindCommand, Opaque: s.unread, Inert: true, OnlyCopies: s.handlesFiles()}}
	switch program := path.Base(s.argv[0]); {
	case strings.HasSuffix(program, "lint"):
		return append(actions, s.actionsOf(nil, critic.KindLint)...)
	case strings.HasSuffix(program, "make") || strings.HasSuffix(program, "mk") || slices.Contains(subcommands, "compile") ||
		s.has("-o") && slices.ContainsFunc(s.argv[1:], IsFile):
		return append(actions, s.actionsOf(nil, critic.KindBuild)...)
	}
	for _, word := range subcommands {
		switch word {
		case "test", "build", "lint", "deploy", "install", "push", "merge":
			return append(actions, s.actionsOf(nil, critic.Kind(word))...)
		case "comment", "reply", "send", "post", "notify":
			return append(actions, critic.Action{Kind: critic.KindMessage})
		}
	}
	return actions
}
