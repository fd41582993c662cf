package formats

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/segmentio/asm/utf8"

	"github.com/lacuna-critic/lacuna/critic"
)

// clean makes text storable: Postgres refuses NUL and broken UTF-8.
func clean(text string) string {
	if !utf8.Valid(unsafe.Slice(unsafe.StringData(text), len(text))) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	if strings.IndexByte(text, 0) >= 0 {
		text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	}
	return text
}

func safe(text string) string { return Redact(clean(text)) }

// safeName is safe for a string that many events repeat, and drops one too long to be a name or a path.
func safeName(text string) string {
	if len(text) > 1<<10 {
		return ""
	}
	return safe(text)
}

// sanitize makes every string of a record safe. It goes by reflection so that
// no reader, and no field added later, can be forgotten.
func sanitize(record *critic.Record) { sanitizeValue(reflect.ValueOf(record)) }

func sanitizeValue(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.Len() > 0 {
			v.SetString(safe(v.String()))
		}
	case reflect.Pointer:
		sanitizeValue(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			sanitizeValue(v.Field(i))
		}
	case reflect.Slice:
		if events, ok := reflect.TypeAssert[[]critic.Event](v); ok {
			sanitizeEvents(events)
			return
		}
		for i := range v.Len() {
			sanitizeValue(v.Index(i))
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			element := reflect.New(v.Type().Elem()).Elem()
			element.Set(v.MapIndex(key))
			sanitizeValue(element)
			v.SetMapIndex(key, reflect.Value{})
			v.SetMapIndex(reflect.ValueOf(safe(key.String())).Convert(key.Type()), element)
		}
	}
}

// sanitizeEvents does by hand, and on every core, what is nearly all of the
// work. A call's Input was made safe as it was built.
func sanitizeEvents(events []critic.Event) {
	critic.InParallel(len(events), func(i int) {
		event := &events[i]
		event.Text, event.Model = safe(event.Text), safeName(event.Model)
		event.At.File, event.At.Pointer = clean(event.At.File), safe(event.At.Pointer)
		if call := event.Call; call != nil {
			call.Tool, call.Output, call.Dir = safe(call.Tool), safe(call.Output), safeName(call.Dir)
		}
	})
}
