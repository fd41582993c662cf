package queue

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	maxName   = 200
	maxReason = 2000
	maxLease  = 24 * time.Hour
)

// DefaultLimits apply where neither a run nor its pipeline sets one.
var DefaultLimits = store.Limits{
	MaxRounds: 5, MaxStalledRounds: 2, MaxDispatch: 100,
	Deadline: store.Duration(24 * time.Hour), Lease: store.Duration(5 * time.Minute),
}

// limitsOf returns the limits in force for a run.
func limitsOf(run *store.Run, settings *store.Settings) store.Limits {
	return run.Loop.Limits.Or(settings.Limits).Or(DefaultLimits)
}

// CheckLimits refuses limits that are out of range.
func CheckLimits(limits store.Limits) error {
	for _, limit := range []struct {
		name        string
		value, most int
	}{
		{"max_rounds", limits.MaxRounds, 100},
		{"max_stalled_rounds", limits.MaxStalledRounds, 100},
		{"max_dispatch", limits.MaxDispatch, 10000},
	} {
		if limit.value < 0 || limit.value > limit.most {
			return refuse(ErrInvalid, "%s must be from 1 to %d", limit.name, limit.most)
		}
	}
	if time.Duration(limits.Deadline) > 720*time.Hour {
		return refuse(ErrInvalid, "deadline must be at most 720h")
	}
	return checkLease(limits.Lease)
}

func checkLease(lease store.Duration) error {
	if time.Duration(lease) > maxLease {
		return refuse(ErrInvalid, "lease must be at most 24h")
	}
	return nil
}

// CheckName refuses a name that could not stand in a URL, a log line or an index. what says whose it is.
func CheckName(what, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return refuse(ErrInvalid, "%s is empty", what)
	case utf8.RuneCountInString(name) > maxName || len(name) > 2*maxName:
		return refuse(ErrInvalid, "%s is over %d characters or %d bytes", what, maxName, 2*maxName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return refuse(ErrInvalid, "%s has a control character or is not UTF-8", what)
	case name == "." || name == "..":
		return refuse(ErrInvalid, "%s cannot be %q, which URLs treat specially", what, name)
	}
	return nil
}

// checkNames is CheckName for names that may be left out, given as what, name, what, name.
func checkNames(pairs ...string) error {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] == "" {
			continue
		}
		if err := CheckName(pairs[i], pairs[i+1]); err != nil {
			return err
		}
	}
	return nil
}

// CheckProject refuses a project name that is not a short lower-case word.
func CheckProject(project string) error {
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`).MatchString(project) {
		return refuse(ErrInvalid, "a project's name is up to 64 lower-case letters, digits, '.', '_' and '-'")
	}
	return nil
}

// CheckRole refuses a role that does not exist.
func CheckRole(role store.Role) error {
	if !slices.Contains(store.Roles, role) {
		return refuse(ErrInvalid, "role must be pipeline, reviewer or admin")
	}
	return nil
}

func newWaiver(reason, by string) (*store.Waiver, error) {
	if reason = strings.TrimSpace(reason); reason == "" || utf8.RuneCountInString(reason) > maxReason {
		return nil, refuse(ErrInvalid, "give a reason, of at most %d characters", maxReason)
	}
	return &store.Waiver{Reason: reason, By: by, At: store.Now()}, nil
}
