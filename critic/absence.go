package critic

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Absence is one missing thing: this locale, this test file, this shard. A gap
// may group several for a worker, but waivers and recurrence go by the single one.
type Absence struct {
	// Fingerprint is the same for the same thing in any run.
	Fingerprint string `json:"fingerprint"`
	// Action is what would supply this one thing.
	Action string `json:"action"`
}

// Absence names the gap that the obligation belongs to, whoever owed it and however it was worded.
// Open obligations with the same name are one gap. Stored ids depend on it, so a change needs a migration.
func (o *Obligation) Absence() string {
	if o.Group != "" {
		return o.Group
	}
	if o.Key != "" {
		return o.Key
	}
	switch expects := o.Expects; expects.Kind {
	case KindCover:
		return "cover|" + NormalDimension(expects.Dimension) + "|" + NormalName(expects.Stage)
	case KindTest, KindBuild, KindLint, KindTypecheck, KindFormat, KindCheck, KindCommit, KindPullRequest:
		return string(expects.Kind)
	case KindStage:
		return "stage|" + joinSorted(expects.Targets, NormalName)
	case KindRead, KindEvidence:
		// A source that is both listed and cited is one absence.
		return "read|" + joinSorted(expects.Targets, NormalPath)
	default:
		return string(expects.Kind) + "|" + joinSorted(expects.Targets, NormalPath)
	}
}

// GapID is the id that the obligation has as a gap in the run named by scope.
// The turn tells an absence from the same one opening again later in a session.
func (o *Obligation) GapID(scope string) string {
	return "gap_" + digest(scope, o.Absence(), strconv.Itoa(o.Turn))
}

// Fingerprint is the same for the same gap in any run, whichever of its targets are missing.
// That is too coarse for a waiver, which goes by Settlement.Absences.
func (o *Obligation) Fingerprint() string { return fingerprint(o.Absence()) }

// fingerprint stays the same when a secret in the name changes.
func fingerprint(name string) string { return digest(Untagged(name)) }

// Absences lists the single things that the settlement still owes.
// Stored waivers depend on their fingerprints, so a change needs a migration.
func (s *Settlement) Absences() (absences []Absence) {
	for part := range s.parts {
		absences = append(absences, part.absence())
	}
	return absences
}

// parts splits what is still owed into settlements of one thing each.
func (s *Settlement) parts(yield func(Settlement) bool) {
	owed := s.Owed()
	if s.Key != "" || len(owed.Targets) == 0 {
		yield(*s)
		return
	}
	part := *s
	for t := range owed.Targets {
		for k := range max(len(owed.Keys), 1) {
			part.Missing, part.Expects.Keys, part.Unnamed = owed.Targets[t:t+1:t+1], slices.Clip(owed.Keys[k:min(k+1, len(owed.Keys))]), 0
			if !yield(part) {
				return
			}
		}
	}
	part.Missing, part.Unnamed = nil, s.Unnamed
	if s.Unnamed > 0 {
		yield(part)
	}
}

// absence describes one of a settlement's parts.
func (s *Settlement) absence() Absence {
	one := Obligation{Expects: s.Owed(), Key: s.Key}
	name, owed, action := one.Absence(), one.Expects, s.Action
	if s.autoWorded || len(s.Expects.Targets) > 1 || action == "" {
		action = owed.Describe()
	}
	switch {
	case s.Key != "":
	case owed.Kind == KindCover && len(owed.Targets) == 0:
		name += "||" + strconv.Itoa(s.Unnamed)
		action = fmt.Sprintf("%s (%d missing)", action, s.Unnamed)
	case owed.Kind == KindCover:
		name += "|" + NormalItem(owed.Targets[0])
	case len(owed.Keys) > 0:
		name += "|" + NormalItem(owed.Keys[0])
	case owed.Kind.IsCheck() && len(owed.Targets) > 0:
		name += "|" + NormalPath(owed.Targets[0])
	}
	if s.Contradicted && owed.Passing {
		// A waiver of a claim with no run behind it must not cover a claim that a run refutes.
		name += "|contradicted"
	}
	return Absence{Fingerprint: fingerprint(name), Action: action}
}

const (
	// MostJoined is how many fingerprints fit in the 200 characters that the service allows one.
	MostJoined = 8
	// setPrefix starts the fingerprint of more absences than that.
	setPrefix = "set"
)

// FingerprintOf names a gap by its absences. Up to MostJoined are joined, so that
// a waiver of the gap is one of each. More get a digest, which matches only the very same set.
func FingerprintOf(absences []Absence) string {
	fingerprints := make([]string, len(absences))
	for i, absence := range absences {
		fingerprints[i] = absence.Fingerprint
	}
	slices.Sort(fingerprints)
	if len(fingerprints) > MostJoined {
		return setPrefix + digest(fingerprints...)
	}
	return strings.Join(fingerprints, "-")
}

// SplitFingerprint undoes the joining of FingerprintOf.
func SplitFingerprint(joined string) []string { return strings.Split(joined, "-") }

// IsSetFingerprint reports whether a fingerprint stands for too many absences to be split.
func IsSetFingerprint(ofGap string) bool { return strings.HasPrefix(ofGap, setPrefix) }

func joinSorted(items []string, normal func(string) string) string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = normal(item)
	}
	slices.Sort(keys)
	return strings.Join(keys, ",")
}

// digest keeps 96 bits, so ids do not collide among billions of gaps.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}
