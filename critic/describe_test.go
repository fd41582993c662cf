package critic

import (
	"slices"
	"testing"
)

func TestWording(t *testing.T) {
	cover := func(dimension string) string {
		return Expects{Kind: KindCover, Dimension: dimension, Count: 3}.Describe()
	}
	for _, c := range []struct{ name, got, want string }{
		{"a plural in ies", cover("country"), "Cover all 3 countries"},
		{"a plural in ys", cover("day"), "Cover all 3 days"},
		{"a dimension of one letter", cover("y"), "Cover all 3 ys"},
		{"only tests are a suite", Expects{Kind: KindLint, Whole: true}.Describe(), "Run the linter"},
		{"a place in one of several files", Place{File: "a.json", Line: 1, Pointer: "/a"}.String(), "a.json:1"},
		{"a place with no line", Place{File: "a.json"}.String(), "the start"},
		{"the first line", Place{Line: 1}.String(), "line 1"},
		{"a record on one line", Place{Line: 1, Pointer: "/stages/0"}.String(), "/stages/0"},
		{"a cut inside a character", Clip("aéb", 2), "a…"},
		{"a cut in bytes that are no text", Clip("\x80\x80\x80", 2), "…"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}

// A reviewer waives absences one at a time, so each must say what it alone is.
func TestAbsences(t *testing.T) {
	owe := func(action string, kind Kind, targets ...string) Obligation {
		return Obligation{Action: action, Expects: Expects{Kind: kind, Targets: targets}}
	}
	keyed := owe("Run both", KindTest, "a", "b")
	keyed.Key = "pair"
	days := Obligation{Expects: Expects{Kind: KindCover, Dimension: "day", Targets: []string{"mon"}, Count: 3}}
	for _, c := range []struct {
		name string
		owed Settlement
		want []string
	}{
		{"one thing keeps its rule's words", Settlement{Obligation: owe("Produce a", KindWrite, "a")}, []string{"Produce a"}},
		{"several are worded singly", Settlement{Obligation: owe("Read both", KindRead, "a", "b")}, []string{"Read a", "Read b"}},
		{"a key makes them one", Settlement{Obligation: keyed}, []string{"Run the tests in a, b"}},
		{"a count lacks what it does not name", Settlement{Obligation: days, Missing: []string{"mon"}, Unnamed: 2},
			[]string{"Cover day mon", "Cover all 3 days (2 missing)"}},
		{"a named target that is covered is not listed", Settlement{Obligation: days, Unnamed: 2}, []string{"Cover all 3 days (2 missing)"}},
		{"a push has no count", Settlement{Obligation: owe("", KindPush)}, []string{"Push the commits"}},
	} {
		var got []string
		for _, absence := range c.owed.Absences() {
			got = append(got, absence.Action)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// Stored waivers hold these, so none may change without a migration.
func TestAWaiverOfOneThingHasThatThingsFingerprint(t *testing.T) {
	for name, owed := range map[string]Settlement{
		"a source": {Obligation: Obligation{Expects: Expects{Kind: KindRead, Targets: []string{"a.md"}}}},
		"a claim":  {Obligation: Obligation{Expects: Expects{Kind: KindTest, Passing: true}}},
		"a push":   {Obligation: Obligation{Expects: Expects{Kind: KindPush}}, Contradicted: true},
	} {
		if got := FingerprintOf(owed.Absences()); got != owed.Fingerprint() {
			t.Errorf("%s: the absence has %s, and its gap %s", name, got, owed.Fingerprint())
		}
	}
}
