package formats

import (
	"strings"
	"unsafe"

	"github.com/segmentio/asm/utf8"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/batches"
)

// clean makes text storable: Postgres refuses NUL and broken UTF-8.
func clean(text string) string {
	// This utf8 package is faster than the standard one, and takes only bytes.
	if !utf8.Valid(unsafe.Slice(unsafe.StringData(text), len(text))) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	if strings.IndexByte(text, 0) >= 0 {
		text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	}
	return text
}

// safe makes text storable and redacts its secrets.
func safe(text string) string {
	if text == "" {
		return ""
	}
	return Redact(clean(text))
}

// safeName is safe for a string that many events repeat, and drops one too long to be a name or a path.
func safeName(text string) string {
	if len(text) > 1<<10 {
		return ""
	}
	return safe(text)
}

// sanitize makes every string of a record safe.
func sanitize(record *critic.Record) {
	events := make([][]critic.Event, len(record.Stages))
	for i := range record.Stages {
		events[i], record.Stages[i].Events = record.Stages[i].Events, nil
	}
	critic.RewriteStrings(record, safe)
	for i := range record.Stages {
		sanitizeEvents(events[i])
		record.Stages[i].Events = events[i]
	}
}

// sanitizeEvents is nearly all of sanitize's work, so it avoids reflection and uses every core.
// A call's Input was already made safe as it was built.
func sanitizeEvents(events []critic.Event) {
	batches.Each(len(events), func(from, to int) {
		var model, dir repeatedName
		for i := from; i < to; i++ {
			event := &events[i]
			event.Text, event.Model = safe(event.Text), model.safe(event.Model)
			event.At.File, event.At.Pointer = clean(event.At.File), safe(event.At.Pointer)
			if call := event.Call; call != nil {
				call.Tool, call.Output, call.Dir = safe(call.Tool), safe(call.Output), dir.safe(call.Dir)
			}
		}
	})
}

// repeatedName remembers what safeName made of the last name.
type repeatedName struct{ given, made string }

func (r *repeatedName) safe(name string) string {
	if name == "" {
		return ""
	}
	if name != r.given {
		r.given, r.made = name, safeName(name)
	}
	return r.made
}
