package account_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/queue/account"
)

func accountOf(t *testing.T, record *critic.Record, prior critic.Prior) *account.Account {
	t.Helper()
	result, _ := rules.New(rules.Config{}).Pass(t.Context(), record, prior) // A pass that fails still has an account.
	kept, err := account.Decode(account.Of(result))
	if err != nil {
		t.Fatal(err)
	}
	return kept
}

func says(role critic.Role, text string) critic.Event { return critic.Event{Role: role, Text: text} }

func runs(command string, exit int, output string) critic.Event {
	call := &critic.Call{Tool: "Bash", Input: fmt.Sprintf(`{"command":%q}`, command), Output: output, ExitCode: &exit, Status: critic.CallOK}
	if exit != 0 {
		call.Status = critic.CallError
	}
	return critic.Event{Role: critic.RoleCall, Call: call}
}

func TestEvidenceIsTheCallAsTypedWithItsEnd(t *testing.T) {
	const human, agent = critic.RoleHuman, critic.RoleAgent
	opening := []critic.Event{
		says(human, "Fix the parser."),
		{Role: critic.RoleCall, Call: &critic.Call{Tool: "Edit", Input: `{"file_path":"parse.go"}`, Status: critic.CallOK}},
	}
	for want, events := range map[string][]critic.Event{
		`./gradlew test: succeeded, at line 3 [succeeded]`: {runs("./gradlew test", 0, ""), says(agent, "All tests pass.")},
		`git commit -m "$(cat msg)": succeeded, at line 5 [succeeded]`: {
			says(agent, "Fixed."), says(human, "Commit it."), runs(`git commit -m "$(cat msg)"`, 0, "[main 1a2b3c4] x"), says(agent, "Done."),
		},
		`pytest -q: failed 1 of 3 tests, at line 5 [failed]`: {
			says(agent, "Fixed."), says(human, "Run the tests."), runs("pytest -q", 1, "1 failed, 2 passed in 0.1s"), says(agent, "One fails."),
		},
		`pytest -q: ran in a call that failed with exit code 2, at line 3 [unknown]`: {
			runs("pytest -q && ls nowhere", 2, "3 passed in 0.1s\nls: cannot access 'nowhere'"), says(agent, "All tests pass."),
		},
		`git push origin b: succeeded, at line 6 [succeeded]`: {
			runs("git push origin a", 0, ""), says(agent, "Fixed."), says(human, "Push it."), runs("git push origin b", 0, ""), says(agent, "Done."),
		},
		`make test: succeeded, at line 3 [succeeded]`: {
			runs("make test", 0, ""), runs("make test-e2e", 0, ""), says(agent, "All tests pass with `make test`."),
		},
		`pytest a: passed 7 tests, at line 3 [succeeded]`: {
			runs("pytest a", 0, "7 passed in 1s"), runs("pytest b", 0, "2 passed in 1s"), says(agent, "7 tests pass."),
		},
		`go build ./...: succeeded, at line 3 [succeeded]`: {
			runs("go build ./...", 0, ""), runs("go test ./...", 0, ""), says(agent, "The build passes."),
		},
		`sh -c "pytest $DIR": passed 1 test, at line 3 [succeeded]`: {
			runs(`DIR=tests; sh -c "pytest $DIR"`, 0, "1 passed in 1s"), says(agent, "All tests pass."),
		},
		`npm run build: is taken for the type check, and succeeded, at line 3 [unknown]`: {
			runs("npm run build", 0, ""), says(agent, "Typecheck passes."),
		},
		`git push: came before the request, and succeeded, at line 3 [unknown]`: {
			runs("git push", 0, ""), says(agent, "Fixed."), says(human, "Push it."), says(agent, "It is already there."),
		},
	} {
		events = append(opening[:2:2], events...)
		for i := range events {
			events[i].At.Line = i + 1
		}
		record := &critic.Record{Stages: []critic.Stage{{Status: critic.StageSuccess, Events: events}}}
		owed := accountOf(t, record, critic.Prior{}).Owed
		if len(owed) != 1 || owed[0].Evidence == nil {
			t.Errorf("want %s, got %+v", want, owed)
			continue
		}
		cited := owed[0].Evidence
		if got := fmt.Sprintf("%s: %s, at %s [%s]", cited.Typed, cited.Ended, cited.At, cited.Outcome); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if faults := faultsOf(&owed[0], account.Lines(record), ""); len(faults) > 0 {
			t.Errorf("%s: %s", want, faults)
		}
	}
}

func TestAWaivedObligationIsNotShownAsOpen(t *testing.T) {
	record := &critic.Record{Declared: critic.Declared{Capabilities: []critic.Capability{{Name: "audit"}, {Name: "load"}}}}
	audit := critic.Obligation{Expects: critic.Expects{Kind: critic.KindStage, Targets: []string{"audit"}}}
	owed := accountOf(t, record, critic.Prior{Waivers: map[string]string{audit.Fingerprint(): "by hand"}}).Owed
	if owed[0].State != critic.Excused || owed[0].Why != "waived: by hand" || owed[1].State != critic.Open {
		t.Errorf("%+v", owed)
	}
}

// textsOf joins the strings in a call's arguments, which is all that anyone typed.
func textsOf(value gjson.Result) (text string) {
	if !value.IsObject() && !value.IsArray() {
		return value.String() + " "
	}
	for _, member := range value.ForEach {
		text += textsOf(member)
	}
	return text
}

// faultsOf holds a row against the line of the record that it cites, without the critic's reading of that line.
// A report is cited by its path.
func faultsOf(row *account.Owed, lines []account.Line, path string) (faults []string) {
	cited := row.Evidence
	if row.EvidenceLine == nil {
		return []string{"it cites no line"}
	}
	line := lines[*row.EvidenceLine]
	if line.At != cited.At {
		faults = append(faults, "its link leads to another place")
	}
	source := line.Text
	if line.Label == "stage" {
		source = path
	} else if gjson.Valid(source) {
		source = textsOf(gjson.Parse(source))
	}
	// A command inside another's quotes has its own quotes escaped.
	unescaped := strings.NewReplacer(`\n`, "\n", `\`, "", `'"'"'`, "'").Replace
	for part := range strings.SplitSeq(strings.TrimSuffix(cited.Typed, "…"), " … ") {
		if file, isTool := strings.CutPrefix(part, line.Tool); isTool && line.Tool != "" && !strings.Contains(source, part) {
			part, _, _ = strings.Cut(strings.TrimSpace(file), ", ")
		}
		if !strings.Contains(source, part) && !strings.Contains(unescaped(unescaped(source)), unescaped(unescaped(part))) {
			faults = append(faults, fmt.Sprintf("nobody typed %q", part))
		}
	}
	failed := line.Status == "error" || line.Status == "failed" || strings.HasPrefix(line.Status, "exit ") && line.Status != "exit 0"
	switch {
	case line.Status == "denied" || line.Status == "rejected":
		faults = append(faults, "the call was "+line.Status)
	case failed && (cited.Outcome == critic.Succeeded || !strings.Contains(cited.Ended, "failed")):
		faults = append(faults, "it hides that the call ended in "+line.Status)
	}
	return faults
}

func TestEveryRowOfARealRunAgreesWithTheLineThatItCites(t *testing.T) {
	corpus := os.Getenv("LACUNA_TEST_CORPUS")
	if corpus == "" {
		t.Skip("set LACUNA_TEST_CORPUS to a folder of folders of transcripts")
	}
	records, outcomes := 0, map[critic.Outcome]int{}
	err := filepath.WalkDir(corpus+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		record, unreadable := formats.ReadFiles(path)
		if unreadable != nil {
			return nil //nolint:nilerr // A corpus holds labels and notes too.
		}
		records++
		lines := account.Lines(record)
		for _, row := range accountOf(t, record, critic.Prior{}).Owed {
			if row.Evidence == nil || row.Evidence.At == (critic.Place{}) {
				continue
			}
			outcomes[row.Evidence.Outcome]++
			if faults := faultsOf(&row, lines, path); len(faults) > 0 {
				t.Errorf("%s, %s, for %q: %s", path, row.Evidence.At, cmp.Or(row.Quote, row.Action), faults)
			}
		}
		return nil
	})
	if t.Logf("%d records; rows by how their evidence ended: %v", records, outcomes); err != nil || len(outcomes) == 0 {
		t.Fatal("no row was checked: ", err)
	}
}

func TestACallIsLaidOutForReading(t *testing.T) {
	for input, want := range map[string]string{
		`{"todos":[{"content":"Fix it","status":"completed"},{"content":"Test","status":"pending"}]}`: "[completed] Fix it\n[pending] Test",

		`{"explanation":"Two steps","plan":[{"step":"Read","status":"in_progress"}]}`: "explanation: Two steps\n[in_progress] Read",
		`{"description":"List","command":"ls -l"}`:                                    "ls -l\ndescription: List",
		`{not JSON`: "{not JSON",
	} {
		if got := (account.Line{Label: "call", Text: input}).Whole().Text; got != want {
			t.Errorf("%s is shown as %q", input, got)
		}
	}
}
