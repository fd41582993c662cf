// Package casetest runs the tables of cases in testdata/*.cases. A case starts with "== its name", builds
// a record a line at a time, and says what the verdict must be. Places count lines from the case's start.
//
// These lines build the record. FIELDS is the inside of a YAML mapping, with the names of the stored JSON.
//
//	declared FIELDS           what the run declares, as in a run record
//	record FIELDS             other fields of the record; also "prior FIELDS" and "config FIELDS" (.lacuna.yaml)
//	owe FIELDS                an obligation and its Expects, as the model or another session would give one
//	stage FIELDS              starts a stage; FIELDS may also set its revision, file and time
//	work FIELDS               starts a worker's stage for the record's first gap
//	read, wrote, artifact, ran, summary TEXT; claim TEXT @ EVIDENCE
//	report FILE               followed by: passed NAME [COUNT], failed NAME [COUNT], skipped NAME [REASON], broken NAME
//	human: TEXT               also agent:, notice:, brief: and interrupt:; "  # FIELDS" after any event sets its fields
//	$ COMMAND                 an agent's call; also edit PATH, write PATH and tool NAME JSON
//	> OUTPUT                  of the last command or call; or exit CODE, denied, rejected, running, unknown, error
//
// These act on the record so far, as the service would.
//
//	waive                     waives its gaps for the pipeline; "waive once" for this run
//	history N                 adds it to the pipeline's history N times, and starts a new run
//	repost                    starts a new revision of the run
//
// These say what the verdict holds. All its gaps, notes and failures must be listed, in order. TEXT may be any part of one.
//
//	gap, excused, unverifiable, failure, status TEXT     a status only if it is neither complete nor incomplete
//	met                       none of those, though something was owed
//	nothing owed
//	cites TEXT                the citation of the last obligation, as "typed: ended (outcome)"
package casetest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

// Run runs every case of the calling package.
func Run(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.cases")
	if len(files) == 0 {
		t.Fatal("no testdata/*.cases")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range strings.Split("\n"+string(text), "\n== ")[1:] {
			lines := strings.Split(strings.TrimSpace(block), "\n")
			t.Run(strings.TrimSuffix(filepath.Base(file), ".cases")+"/"+lines[0], func(t *testing.T) {
				c := &testCase{t: t, revision: 1}
				c.prior = critic.Prior{Opened: map[string]bool{}, Waivers: map[string]string{}, RunWaivers: map[string]string{}}
				for c.line = 1; c.line < len(lines); c.line++ {
					c.read(strings.ReplaceAll(lines[c.line], `\n`, "\n"))
				}
				c.check()
			})
		}
	}
}

type testCase struct {
	t              *testing.T
	line, revision int
	record         critic.Record
	prior          critic.Prior
	config         rules.Config
	owed           []critic.Obligation
	// workedOn is the id of the gap that "work" answers.
	workedOn string
	want     []string
}

func (c *testCase) must(err error) {
	if err != nil {
		c.t.Fatalf("line %d: %v", c.line, err)
	}
}

func (c *testCase) read(line string) {
	switch word, rest, _ := strings.Cut(line, " "); word {
	case "gap", "excused", "unverifiable", "failure", "status", "met", "nothing", "cites":
		c.want = append(c.want, line)
	case "declared":
		record, err := formats.Read(formats.Input{Name: "run.yaml", Data: []byte("declared: {" + rest + "}\nstages: [{name: a}]")})
		c.must(err)
		c.record.Declared = record.Declared
	case "record":
		c.decode(rest, &c.record)
	case "prior":
		c.decode(rest, &c.prior)
	case "config":
		config, err := rules.ParseConfig([]byte("{" + rest + "}"))
		c.must(err)
		c.config, c.config.Dir = config, "/repo"
	case "owe":
		var o critic.Obligation
		c.decode(rest, &o, &o.Expects)
		c.owed = append(c.owed, o)
	case "stage":
		c.addStage(rest, "")
	case "work":
		if c.workedOn == "" {
			c.workedOn = c.pass().Verdict.Gaps[0].ID
		}
		c.addStage(rest, c.workedOn)
	case "waive":
		waivers := map[string]map[string]string{"": c.prior.Waivers, "once": c.prior.RunWaivers}[rest]
		for _, gap := range c.pass().Verdict.Gaps {
			waivers[gap.Fingerprint] = "agreed"
		}
	case "history":
		c.addToHistory(rest)
	case "repost":
		for _, gap := range c.pass().Verdict.Gaps {
			for _, absence := range gap.Absences {
				c.prior.Opened[absence.Fingerprint] = true
			}
		}
		c.prior.Debts = c.critic().Debts(c.prior.Debts, c.record)
		c.record.Stages, c.revision = nil, c.revision+1
	default:
		c.addToStage(word, rest)
	}
}

func (c *testCase) addToHistory(count string) {
	times, err := strconv.Atoi(count)
	c.must(err)
	for range times {
		result := c.pass()
		if result.Verdict.Status != critic.StatusComplete {
			c.t.Fatalf("line %d: only a complete run joins the history, and this has %q", c.line, findings(result))
		}
		earlier := c.prior.Baseline[:min(len(c.prior.Baseline), critic.BaselineRuns-1)]
		c.prior.Baseline = append([]critic.Profile{result.Profile()}, earlier...)
	}
	c.record, c.workedOn = critic.Record{}, ""
	clear(c.prior.RunWaivers)
}

func (c *testCase) critic() *critic.Critic {
	judge := rules.New(c.config)
	judge.Rules = append(judge.Rules, &critic.Rule{Name: "given", Propose: func(_ *critic.Ledger, owe func(critic.Obligation)) {
		for _, o := range c.owed {
			owe(o)
		}
	}})
	return judge
}

func (c *testCase) pass() *critic.Result {
	result, _ := c.critic().Pass(c.t.Context(), &c.record, c.prior) // the verdict has the error too
	return result
}

func findings(result *critic.Result) (lines []string) {
	verdict := result.Verdict
	for _, gap := range verdict.Gaps {
		lines = append(lines, fmt.Sprintf("gap %s: %s (%s, %s)", gap.Action, gap.Evidence, gap.Severity, gap.Classification))
	}
	for _, note := range verdict.Excused {
		lines = append(lines, "excused "+note.Action+": "+note.Reason)
	}
	for _, note := range verdict.Unverifiable {
		lines = append(lines, "unverifiable "+note.Action+": "+note.Reason)
	}
	for _, failure := range verdict.Failed {
		lines = append(lines, "failure "+failure.Name+": "+failure.Reason)
	}
	if verdict.Status != critic.StatusComplete && verdict.Status != critic.StatusIncomplete {
		lines = append(lines, fmt.Sprintf("status %s: %s", verdict.Status, verdict.Reason))
	}
	switch {
	case len(lines) > 0:
		return lines
	case verdict.Checked > 0:
		return []string{"met"}
	default:
		return []string{"nothing owed"}
	}
}

func (c *testCase) check() {
	result := c.pass()
	got := findings(result)
	if n := len(result.Settled); n > 0 && slices.ContainsFunc(c.want, func(want string) bool { return strings.HasPrefix(want, "cites") }) {
		cited := cmp.Or(result.Settled[n-1].Citation(), &critic.Citation{Ended: "nothing"})
		got = append(got, fmt.Sprintf("cites %s: %s (%s), and %d more", cited.Typed, cited.Ended, cited.Outcome, cited.Others))
	}
	if !slices.EqualFunc(got, c.want, func(got, want string) bool {
		word, part, _ := strings.Cut(want, " ")
		return strings.HasPrefix(got, word) && strings.Contains(got, part)
	}) {
		c.t.Errorf("\n got %q\nwant %q", got, c.want)
	}
}
