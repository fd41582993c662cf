package rules_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
)

// In these scripts the check is pytest, which always passes. Whether make
// works and what a test answers hang on variables that the record does not show.
var (
	shellAtoms = []string{
		"pytest", "pytest", "pytest", "make $A", "make $B", `[ -n "$A" ]`, `[[ -n $B ]]`, "true", "false", "cd .",
		"exit", "exit 0", "exit 1", "return", "return 1", "break", "continue", "set -e", "set -o pipefail", "f", "f",
	}
	shellForms = []string{
		"%s; %s", "%s; %s", "%s && %s", "%s && %s", "{ %s; } && { %s; }", "%s || %s", "{ %s; } | { %s; }", "( %s ); %s", "! { %s; }; %s", "x=$( %s ); %s",
		"if %s; then %s; fi", "if [ -n \"$A\" ]; then %s; else %s; fi", "case $B in 1) %s;; *) %s;; esac",
		"for i in 1 2; do %s; %s; done", "for i in $A; do %s; done; %s", "while %s; do %s; break; done",
	}
)

func randomScript(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(5) == 0 {
		return shellAtoms[random.IntN(len(shellAtoms))]
	}
	form := shellForms[random.IntN(len(shellForms))]
	first, second := randomScript(random, depth-1), randomScript(random, depth-1)
	// That loop might never end.
	if strings.HasPrefix(form, "while") && strings.Contains(first+second, "continue") {
		form = "%s; %s"
	}
	return fmt.Sprintf(form, first, second)
}

func TestADeclaredCheckThatBashSkippedIsAGap(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	random := rand.New(rand.NewPCG(1, 2))
	var scripts []string
	var program strings.Builder
	program.WriteString("exec 3>&1 2>/dev/null; pytest() { printf r >&3; }; make() { [ $# = 1 ]; }\n")
	for len(scripts) < 600 {
		body, script := randomScript(random, 2), randomScript(random, 3)
		if !slices.Contains(strings.Fields(strings.ReplaceAll(body, ";", "")), "f") && strings.Contains(body+script, "pytest") {
			script = "f() { " + body + "; }; " + script
			scripts = append(scripts, script)
			values := []string{"", "1"}
			fmt.Fprintf(&program, "A=%s B=%s; main() { %s; }; (main) >/dev/null; echo \" $?\"\n", values[random.IntN(2)], values[random.IntN(2)], script)
		}
	}
	bash := exec.CommandContext(t.Context(), "bash")
	bash.Stdin = strings.NewReader(program.String())
	output, err := bash.Output()
	ends := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	if err != nil || len(ends) != len(scripts) {
		t.Fatalf("bash ended %d of %d scripts: %v", len(ends), len(scripts), err)
	}
	counted := 0
	for i, end := range ends {
		runs, exitCode, _ := strings.Cut(end, " ")
		record := fmt.Sprintf("declared: {checks: [pytest]}\nstages: [{ran: [{command: %q, exit_code: %s}]}]", scripts[i], exitCode)
		if len(pass(t, record, critic.Prior{}).Verdict.Gaps) > 0 {
			continue
		}
		if counted++; runs == "" {
			t.Errorf("exit %s without the check: %s", exitCode, scripts[i])
		}
	}
	if counted < len(scripts)/5 {
		t.Errorf("the check counted in only %d of %d scripts", counted, len(scripts))
	}
}
