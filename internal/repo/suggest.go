package repo

import (
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"github.com/lacuna-critic/lacuna/internal/repo/testfiles"
)

// Suggestion is a .lacuna.yaml for a checkout, and what its author should know.
type Suggestion struct {
	Config string
	// Notes says what was found, and how to supply the evidence for it.
	Notes []string
}

// Suggest declares only what the checkout makes plain, and shows the rest as comments.
func (c *Checkout) Suggest() (Suggestion, error) {
	files, err := c.files()
	if err != nil {
		return Suggestion{}, err
	}
	var s Suggestion
	config := []string{
		"# What this project owes. `lacuna check --repo .` holds a run to it, and the hook holds an agent to `when`.",
		"declared:",
		"  # capabilities: [build, docs]  # stages, as in: lacuna run --stage docs -- COMMAND",
		"  # artifacts: [site/index.html]",
	}
	if kind, glob := c.findLocales(files.all); glob != "" {
		config = append(config, "  targets:", fmt.Sprintf("    locale: {%s: %s}", kind, strconv.Quote(glob)))
		s.Notes = append(s.Notes, "Each of "+glob+" is a locale. Record its step with: lacuna run --cover locale=NAME -- COMMAND")
	}
	config = append(config, "tests:", "  except: []  # globs of test files that need not run")

	results, _ := c.tests().Match(nil)
	counts, howToReport := map[string]int{}, map[string]string{}
	for _, result := range results {
		if counts[result.Language]++; result.State == testfiles.Unreported {
			howToReport[result.Language] = result.Why
		}
	}
	for _, name := range slices.Sorted(maps.Keys(howToReport)) {
		s.Notes = append(s.Notes, fmt.Sprintf("%s test files: %d. For a report: %s", name, counts[name], howToReport[name]))
	}

	entries := c.suggestWhen(files.all, counts)
	if len(entries) > 0 {
		config = append(append(config, "when:"), entries...)
		s.Notes = append(s.Notes, "In a pipeline, record each command under `when` with: lacuna run -- COMMAND")
	}
	s.Config = strings.Join(config, "\n") + "\n"
	return s, nil
}

// testCommands are the usual ways to run a project's tests. The first that a project has for a language is taken.
var testCommands = []struct{ manifest, holds, language, command string }{
	{"go.mod", "", "Go", "go test ./..."},
	{"Cargo.toml", "", "Rust", "cargo test"},
	{"pnpm-lock.yaml", "", "JavaScript", "pnpm test"},
	{"yarn.lock", "", "JavaScript", "yarn test"},
	{"package.json", `"test"`, "JavaScript", "npm test"},
	{"pom.xml", "", "JVM", "mvn test"},
	{"gradlew", "", "JVM", "./gradlew test"},
	{"build.gradle", "", "JVM", "gradle test"},
	{"", "", "Python", "pytest"},
}

var sourceGlobs = map[string]string{
	"Go": "*.go", "Rust": "*.rs", "JavaScript": "*.{js,jsx,mjs,cjs,ts,tsx}", "JVM": "*.{java,kt}", "Python": "*.py",
}

func (c *Checkout) suggestWhen(files []string, testsIn map[string]int) (entries []string) {
	text := func(name string) string {
		data, _ := os.ReadFile(c.onDisk(name))
		return string(data)
	}
	var sources []string
	for _, t := range testCommands {
		glob := strconv.Quote(sourceGlobs[t.language])
		hasManifest := t.manifest == "" || slices.Contains(files, t.manifest) && strings.Contains(text(t.manifest), t.holds)
		if testsIn[t.language] > 0 && hasManifest && !slices.Contains(sources, glob) {
			sources, entries = append(sources, glob), append(entries, fmt.Sprintf("  - {changed: [%s], run: [%s]}", glob, t.command))
		}
	}
	changed := strings.Join(sources, ", ")
	if len(sources) > 0 && regexp.MustCompile(`(?m)^test *:`).MatchString(text("Makefile")) {
		entries = []string{fmt.Sprintf("  - {changed: [%s], run: [make test]}", changed)}
	}
	// Few projects want a line in the changelog for every change, so that is theirs to switch on.
	if len(sources) > 0 && slices.Contains(files, "CHANGELOG.md") {
		entries = append(entries, fmt.Sprintf("  # - {changed: [%s], change: [CHANGELOG.md]}", changed))
	}
	return entries
}

var localeFolders = []string{"locale", "locales", "i18n", "l10n", "lang", "translations", "po"}

// findLocales returns the glob that matches the most locales and nothing else, and whether it is of dirs or files.
func (c *Checkout) findLocales(files []string) (kind, glob string) {
	candidates := map[string]string{}
	for _, name := range files {
		folders := strings.Split(name, "/")
		at := slices.IndexFunc(folders, func(folder string) bool { return slices.Contains(localeFolders, strings.Trim(folder, "_")) })
		switch parent := path.Join(folders[:at+1]...); {
		case at < 0 || at == len(folders)-1 || strings.Contains(name, "node_modules/"):
		case at == len(folders)-2:
			candidates[parent+"/*"+path.Ext(name)] = "files"
		default:
			candidates[parent+"/*"] = "dirs"
		}
	}
	most := 0
	for _, candidate := range slices.Sorted(maps.Keys(candidates)) {
		matches := c.glob(candidate, candidates[candidate] == "dirs")
		if len(matches) > most && !slices.ContainsFunc(matches, func(name string) bool { return !isLocale(name) }) {
			most, kind, glob = len(matches), candidates[candidate], candidate
		}
	}
	return kind, glob
}

func isLocale(name string) bool {
	_, err := language.Parse(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	return err == nil
}
