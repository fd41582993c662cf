package rules

import (
	"fmt"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// testFiles owes a run for each test file of the checkout. Those of a language that has no report are one gap.
func testFiles(l *critic.Ledger) []critic.Obligation {
	owed, byLanguage := make([]critic.Obligation, 0, len(l.Record.Declared.Files)), map[string]int{}
	for _, file := range l.Record.Declared.Files {
		if file.Kind != critic.KindTest {
			continue
		}
		if at, grouped := byLanguage[file.Language]; grouped {
			owed[at].Expects.Targets = append(owed[at].Expects.Targets, file.Path)
			continue
		}
		o := oweOnDisk(file, critic.AuthoredNotExecuted, "no report shows "+file.Path+" executing")
		o.Action = "Run the tests in " + file.Path
		if file.Language != "" {
			byLanguage[file.Language] = len(owed)
			o.Group = "test-files|" + file.Language
			o.Action = fmt.Sprintf("Run the %s tests and give their report (%s)", file.Language, file.Why)
		}
		owed = append(owed, o)
	}
	for language, at := range byLanguage {
		owed[at].Basis = fmt.Sprintf("no report shows any %s test executing: %s", language, critic.List(owed[at].Expects.Targets, ""))
	}
	return owed
}

// declaredArtifacts owes each artifact that .lacuna.yaml lists.
func declaredArtifacts(l *critic.Ledger, owe func(critic.Obligation)) {
	for _, file := range l.Record.Declared.Files {
		if file.Kind == critic.KindWrite {
			o := oweOnDisk(file, critic.CapabilityNeverRan, file.Path+" is listed in declared.artifacts")
			o.Action, o.Quote = "Produce "+file.Path, file.Path
			owe(o)
		}
	}
}

func oweOnDisk(file critic.OwedFile, category critic.Category, basis string) critic.Obligation {
	o := critic.Obligation{
		Category: category, Severity: critic.High, At: file.At, Basis: strings.TrimSuffix(basis+"; "+file.Why, "; "),
		Expects: critic.Expects{Kind: file.Kind, Targets: []string{file.Path}, OnDisk: true}, Group: "on-disk|" + file.Path,
	}
	switch file.State {
	case critic.Excused:
		o.Excuse = file.Why
	case critic.Unverifiable:
		o.Doubt = file.Why
	default:
	}
	return o
}
