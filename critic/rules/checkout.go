package rules

import (
	"fmt"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// testFiles owes a run for each test file of the checkout. Those of a language that has no report are one gap.
func testFiles(l *critic.Ledger, owe func(critic.Obligation)) {
	var unreported []critic.OwedFile
	pathsOf := map[string][]string{}
	for _, file := range l.Record.Declared.Files {
		switch {
		case file.Kind != critic.KindTest:
		case file.Language == "":
			o := oweOnDisk(file, critic.AuthoredNotExecuted, "no report shows "+file.Path+" executing")
			o.Action = "Run the tests in " + file.Path
			owe(o)
		default:
			if pathsOf[file.Language] == nil {
				unreported = append(unreported, file)
			}
			pathsOf[file.Language] = append(pathsOf[file.Language], file.Path)
		}
	}
	for _, first := range unreported {
		o := oweOnDisk(first, critic.AuthoredNotExecuted, "")
		o.Expects.Targets, o.Group = pathsOf[first.Language], "test-files|"+first.Language
		o.Basis = fmt.Sprintf("no report shows any %s test executing: %s", first.Language, critic.List(o.Expects.Targets, ""))
		o.Action = fmt.Sprintf("Run the %s tests and give their report (%s)", first.Language, first.Why)
		owe(o)
	}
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
