package actions

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

var (
	// inertNames holds the extensions and names of files that no check reads.
	inertNames = wordSet(`.md .mdx .markdown .rst .adoc .txt .org .log .out .png .jpg .jpeg .gif .svg .ico .pdf .webp .bak .orig .tmp .patch
		.diff .example .sample .gitignore .gitattributes .editorconfig .dockerignore .mailmap license licence readme changelog authors notice
		codeowners`)
	codeExtensions = wordSet(`.go .js .jsx .mjs .cjs .ts .tsx .mts .cts .py .rs .java .kt .kts .scala .groovy .cs .fs .rb .php .swift .m
		.c .cc .cpp .cxx .ex .exs .dart .lua .sh .bats .ps1 .clj .hs .zig .feature`)
	dataExtensions = wordSet(`.json .jsonl .jsonc .yaml .yml .toml .xml .ini .cfg .conf .env .csv .tsv .sql .html .css .scss .vue .svelte .h
		.hpp .proto .graphql .lock .mod .sum .gradle .tf .ipynb .tmpl .properties .xlsx .docx .parquet .csproj .sln .plist`)
)

func isProse(file string) bool {
	name := strings.ToLower(path.Base(file))
	if hasAnyPrefix(name, "requirements", "constraints", "cmakelists") && strings.HasSuffix(name, ".txt") {
		return false
	}
	return inertNames()[path.Ext(name)] || inertNames()[name]
}

// IsScratch covers temporary folders, and what only an agent's client, an editor or a forge reads.
func IsScratch(file string) bool {
	file = strings.ToLower(file)
	if _, inside, found := strings.Cut(file, "/worktrees/"); found {
		file = inside
	}
	// A checkout in a temporary folder has folders of its own; a throwaway file seldom does.
	if _, inside, found := strings.Cut(file, "/tmp/"); found && hasAnyPrefix(file, "/tmp/", "/private/tmp/", "/var/tmp/") &&
		(strings.Count(inside, "/") < 2 || strings.HasPrefix(inside, "claude")) {
		return true
	}
	if hasAnyPrefix(file, "/private/var/", "/var/folders/", "/dev/", "$", "~/.", "tmp/") {
		return true
	}
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		if scratchFolders.match(rest) {
			return true
		}
	}
	return false
}

var scratchFolders = opensWith("scratch/", "scratchpad/", "appdata/local/temp/", ".git/", ".github/", ".claude/", ".codex/", ".gemini/",
	".cursor/", ".vscode/", ".idea/", "node_modules", "__pycache__", ".pytest_cache", ".cache")

// IsFile reports whether a word of prose names a file, judging by its extension.
func IsFile(word string) bool {
	if strings.ContainsAny(word, " \t(){}<>=,'\"$*") {
		return false
	}
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	extension := strings.ToLower(path.Ext(name))
	// "Node.js" is a product and ".md" a file type; "console.log" and "process.env" are code.
	if extension == name && len(name) < len(".gitignore") ||
		oneOf(strings.ToLower(name), "node.js", "next.js", "vue.js", "three.js", "d3.js", "chart.js", "nuxt.js", "react.js", "express.js") ||
		oneOf(extension, ".log", ".env", ".out", ".lock", ".sum", ".patch", ".diff", ".org", ".m", ".properties") && name == word {
		return false
	}
	return codeExtensions()[extension] || dataExtensions()[extension] || inertNames()[extension] || oneOf(name, "Makefile", "Dockerfile")
}

// IsTestFile reports whether a path is, by its ecosystem's convention, a file of tests.
func IsTestFile(file string) bool {
	file = strings.ReplaceAll(file, `\`, "/")
	name := path.Base(file)
	extension := strings.ToLower(path.Ext(name))
	words := critic.Words(strings.TrimSuffix(name, path.Ext(name)))
	if !codeExtensions()[extension] || len(words) == 0 || containsAny("/"+file, "/testdata/", "/fixtures/", "/node_modules/") {
		return false
	}
	last := words[len(words)-1]
	switch extension {
	case ".go":
		return strings.HasSuffix(name, "_test.go")
	case ".bats", ".feature":
		return true
	case ".sh", ".ps1":
		return len(words) > 1 && oneOf(last, "test", "tests") && words[0] != "run"
	case ".rs":
		return strings.HasSuffix(path.Dir("/"+file), "/tests") && last != "mod"
	}
	named := len(words) > 1 && words[0] != "run" && (oneOf(last, "test", "tests", "spec", "cy") || strings.HasPrefix(name, "test_"))
	return named || strings.Contains("/"+file, "/__tests__/")
}

// looksLikePath tells an argument that names a file or URL from one that is a pattern or number.
func looksLikePath(arg string) bool {
	return arg != "" && arg[0] != '-' && !strings.ContainsAny(arg, "\n|(){}^=") && strings.ContainsAny(arg, "./") || critic.IsURL(arg)
}

// IsShellScript reports whether a file is run by its own name, and not by a test runner.
func IsShellScript(file string) bool { return strings.HasSuffix(file, ".sh") }

// InDependency reports whether a path lies in a folder of installed packages.
func InDependency(file string) bool {
	return containsAny(file, "/node_modules/", "/site-packages/", "/vendor/")
}

// IsUsualCodeFolder reports whether a folder's name is one that any package of a project may have.
func IsUsualCodeFolder(name string) bool {
	return oneOf(name, "test", "tests", "spec", "specs", "__tests__", "e2e", "src", "lib", "app", "pkg", "internal", "cmd")
}

// TakesWholeFolder reports whether a test run's arguments leave out nothing below the folder that it starts in.
func TakesWholeFolder(run *critic.Action) bool {
	return len(run.Targets) == 0 || slices.Contains(run.Targets, "./...")
}
