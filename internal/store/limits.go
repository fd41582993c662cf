package store

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

// Limits bound a run's loop. A zero field is left to the pipeline, then the default.
type Limits struct {
	MaxRounds        int      `json:"max_rounds,omitempty"`
	MaxStalledRounds int      `json:"max_stalled_rounds,omitempty"`
	MaxDispatch      int      `json:"max_dispatch,omitempty"`
	Deadline         Duration `json:"deadline,omitempty"`
	Lease            Duration `json:"lease,omitempty"`
}

// Or fills l's zero fields from other.
func (l Limits) Or(other Limits) Limits {
	return Limits{
		MaxRounds:        cmp.Or(l.MaxRounds, other.MaxRounds),
		MaxStalledRounds: cmp.Or(l.MaxStalledRounds, other.MaxStalledRounds),
		MaxDispatch:      cmp.Or(l.MaxDispatch, other.MaxDispatch),
		Deadline:         cmp.Or(l.Deadline, other.Deadline),
		Lease:            cmp.Or(l.Lease, other.Lease),
	}
}

// Duration is a time.Duration that is written as text, such as "5m".
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) {
	if span := time.Duration(d); span < time.Millisecond {
		// time.Duration would write this in units that the API does not have.
		return []byte(strconv.FormatFloat(span.Seconds(), 'f', -1, 64) + "s"), nil
	}
	return []byte(d.String()), nil
}

// UnmarshalText also takes a bare number, as seconds.
func (d *Duration) UnmarshalText(data []byte) error {
	text := string(data)
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		text += "s"
	}
	span, err := time.ParseDuration(text)
	if err != nil || span < 0 {
		return fmt.Errorf("%q is not a duration such as 30s or 5m", data)
	}
	*d = Duration(span)
	return nil
}
