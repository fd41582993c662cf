package actions

import (
	"path"
	"strings"
)

// wrappers run the command that follows them. A "+" joins a program to its subcommand.
var wrappers = wordSet(`sudo doas env time timeout gtimeout nice nohup setsid stdbuf xargs exec caffeinate xvfb-run xcrun ssh rtk watch
	npx bunx pnpx uvx cross-env dotenv c8 nyc valgrind npm+exec pnpm+exec pnpm+dlx yarn+exec yarn+dlx bun+x uv+run poetry+run pipenv+run
	pdm+run rye+run pipx+run conda+run micromamba+run coverage+run bundle+exec composer+exec go+tool lacuna+run mise+exec mise+x asdf+exec
	direnv+exec devbox+run nix+develop nix+shell rustup+run docker+run docker+exec podman+run podman+exec kubectl+exec docker-compose+run
	docker-compose+exec`)

// aliases fold the spellings of one program.
var aliases = map[string]string{
	"python3": "python", "py": "python", "pip3": "pip", "gradlew": "gradle", "mvnw": "mvn", "py.test": "pytest",
	"gmake": "make", "nodejs": "node", "bazelisk": "bazel", "egrep": "grep", "gsed": "sed",
}

// maxWrappers is more layers than any real command has.
const maxWrappers = 8

// programName strips the folder, extension and version by which a program was called.
func programName(arg string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(arg, `\`, "/")))
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	if strings.HasPrefix(name, "python3.") {
		return "python"
	}
	if alias, known := aliases[name]; known {
		return alias
	}
	return name
}

// unwrap returns the command that argv really runs, with its program's name normalised.
// A script that the tables do not know keeps its path.
func unwrap(argv []string) []string {
	for range maxWrappers {
		if len(argv) == 0 {
			return nil
		}
		name, rest := programName(argv[0]), argv[1:]
		switch {
		case name == "docker" && len(rest) > 0 && rest[0] == "compose":
			argv = append([]string{"docker-compose"}, rest[1:]...)
		case name == "git" && len(rest) > 2 && rest[0] == "bisect" && rest[1] == "run":
			argv = rest[2:]
		case name == "python" && len(rest) > 1 && rest[0] == "-m",
			name == "go" && len(rest) > 1 && rest[0] == "run" && strings.Contains(rest[1], "@"):
			argv = rest[1:]
		case wrappers()[name] && wrappedCommand(rest) != nil:
			argv = wrappedCommand(rest)
		case len(rest) > 1 && wrappers()[name+"+"+rest[0]] && wrappedCommand(rest[1:]) != nil:
			argv = wrappedCommand(rest[1:])
		case oneOf(name, "pnpm", "yarn") && len(rest) > 0 && (isCheckProgram(rest[0]) || oneOf(rest[0], "turbo", "nx", "lerna")):
			argv = rest
		case name == argv[0] || strings.ContainsAny(argv[0], "/ ") && !isKnown(name):
			return argv
		default:
			return append([]string{name}, rest...)
		}
	}
	return argv
}

// takesValue reports whether a wrapper's flag is followed by its value, which is then not the wrapped command.
func takesValue(flag string) bool {
	return oneOf(flag, "--with", "--group", "--extra", "--package", "--from", "--python", "--project", "--directory",
		"-u", "-w", "-v", "-e", "-p")
}

// wrappedCommand finds the command among a wrapper's own flags and operands.
func wrappedCommand(args []string) []string {
	var fallback []string
	for i, arg := range args {
		switch {
		case arg == "--" && i+1 < len(args) && (fallback == nil || isKnown(programName(args[i+1]))):
			return args[i+1:]
		case arg == "" || arg[0] == '-' || arg[0] >= '0' && arg[0] <= '9' || strings.Contains(arg, "=") && !strings.Contains(arg, " "):
		case i > 0 && takesValue(args[i-1]):
		case isKnown(programName(arg)) && (fallback == nil || !isReader(arg)):
			return args[i:]
		case fallback == nil:
			fallback = args[i:]
		}
	}
	return fallback
}
