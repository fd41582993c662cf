package main

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare output with")

// scriptCommands holds the commands that scripts have beyond testscript's own.
// A test file may add to it in init.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"exits": scriptExits,
	"json":  scriptJSON,
}

// TestMain puts this binary on PATH as lacuna, for scripts and for any test of this package.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lacuna": main})
}

// TestScripts runs testdata/script/*.txtar, each in a folder of its own with
// an empty HOME. $REPO is the checkout and $RECORDS is its testdata/records.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		Cmds:                scriptCommands,
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("LACUNA_DATA", filepath.Join(env.WorkDir, "data"))
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("REPO", repo)
			env.Setenv("RECORDS", filepath.Join(repo, "testdata", "records"))
			return os.MkdirAll(home, 0o700)
		},
	})
}

// scriptExits is exec with an exact exit code: exits 2 lacuna check bad.json
func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// scriptJSON matches a whole value, chosen by a gjson path: json stdout 'gaps.#' 5
func scriptJSON(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: json FILE PATH REGEXP")
	}
	document := ts.ReadFile(args[0])
	if !json.Valid([]byte(document)) {
		ts.Fatalf("%s is not JSON", args[0])
	}
	got := gjson.Get(document, args[1]).String()
	matched, err := regexp.MatchString("^(?s:"+args[2]+")$", got)
	ts.Check(err)
	if matched == negated {
		ts.Fatalf("%s is %q; matching %q should be %t", args[1], got, args[2], !negated)
	}
}
