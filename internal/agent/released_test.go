package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
)

// releasedMachine has the home in testdata/released, whose data folder release 4a5b6eb wrote.
// Some of its files are named for a transcript's path, so they move with the home.
func releasedMachine(t *testing.T) *machine {
	const oldHome = "/srv/demo"
	m := newMachine(t)
	if err := os.CopyFS(m.Home, os.DirFS("testdata/released")); err != nil {
		t.Fatal(err)
	}
	elsewhere := filepath.Join(m.Home, "notes", "elsewhere.jsonl")
	transcripts, _ := filepath.Glob(filepath.Join(m.Home, ".claude", "projects", "shop", "*"))
	for _, path := range append(transcripts, elsewhere) {
		old := oldHome + filepath.ToSlash(strings.TrimPrefix(path, m.Home))
		for folder, prefix := range map[string]string{"summaries": "", "elsewhere": "", "state": "model\x00"} {
			if content, err := os.ReadFile(m.path(folder, fileName(prefix+old))); err == nil {
				m.write(m.path(folder, fileName(prefix+path)), strings.Replace(string(content), "\n"+old, "\n"+path, 1))
			}
		}
	}
	return m
}

func TestTheReleasedDataFolderOpensWhole(t *testing.T) {
	m := releasedMachine(t)
	if mode, err := m.Agent.Mode(); mode != Warn {
		t.Errorf("the saved mode is %q (%v)", mode, err)
	}
	// Three gaps were dismissed, one under an id that it no longer has. The model's one obligation was met.
	for range 2 {
		history, open := m.scan(Query{}), ""
		for _, gap := range history.Gaps {
			open += fmt.Sprint(gap.Session, " ", gap.ID, "\n")
		}
		if want := "elsewhere gap_e564b93c5bc00e476d7c22f8\nraised gap_52f8f7e8dd5a04f2ee83fa34\n"; open != want || history.Tally().Dropped != 5 {
			t.Errorf("%+v, of which these are open:\n%swant:\n%s", history.Tally(), open, want)
		}
	}

	stop := func(session string) object {
		path := filepath.Join(m.Home, ".claude", "projects", "shop", session+".jsonl")
		return object{"hook_event_name": "Stop", "session_id": session, "transcript_path": path}
	}
	wantRelease(t, m.answer(stop("raised")), "Letting the agent stop", "All tests pass")

	endpoint := m.addModel(modeltest.Judge(model.Done, "git commit"))
	wantRelease(t, m.answer(stop("model")))
	wantText(t, endpoint.Requests()[0].User, "G1", "Commit the change to parse.go")
}
