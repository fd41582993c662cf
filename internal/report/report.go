// Package report renders a verdict for people, CI systems and agents.
//
// Everything in a verdict may come from a record, so each format escapes it:
// record text is never markup, a terminal escape or a CI runner's command.
package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Options is what a report needs beyond the verdict. The zero value is usable.
type Options struct {
	// File names the input, for places that do not name one.
	File string
	// Color makes Text use ANSI colours.
	Color bool
	// Verbose makes Text list what was excused, unverifiable or dropped, and each gap's ids.
	Verbose bool
	// Version is Lacuna's own, for SARIF.
	Version string
}

// Format is one way to write a verdict.
type Format struct {
	Name  string
	Write func(io.Writer, critic.Verdict, Options) error
}

// Formats lists every format. The first is the default.
var Formats = []Format{
	{"text", Text}, {"json", JSON}, {"markdown", Markdown}, {"github", GitHub},
	{"sarif", SARIF}, {"junit", JUnit}, {"prompt", writePrompt},
}

// Names lists the formats' names for a help text or an error.
func Names() string {
	names := make([]string, len(Formats))
	for i, format := range Formats {
		names[i] = format.Name
	}
	return strings.Join(names, ", ")
}

// Lookup finds a format by its name, in any case.
func Lookup(name string) (Format, error) {
	for _, format := range Formats {
		if strings.EqualFold(name, format.Name) {
			return format, nil
		}
	}
	return Format{}, fmt.Errorf("unknown format %q: choose one of %s", name, Names())
}

func (o Options) fileOf(at critic.Place) string { return cmp.Or(at.File, o.File) }

// where spells a place as editors and terminals link it. It may be empty.
func (o Options) where(at critic.Place) string {
	file := Line(o.fileOf(at))
	switch {
	case at.Line > 0 && file != "":
		return fmt.Sprintf("%s:%d", file, at.Line)
	case at.Line > 0:
		return fmt.Sprintf("line %d", at.Line)
	default:
		return strings.TrimSpace(file + " " + Line(at.Pointer))
	}
}

// placesShown bounds a list of related places: a claim repeated all session long has dozens.
const placesShown = 5

func (o Options) whereAll(places []critic.Place) string {
	var spelled []string
	for _, at := range places[:min(len(places), placesShown)] {
		spelled = append(spelled, o.where(at))
	}
	if more := len(places) - placesShown; more > 0 {
		spelled = append(spelled, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(spelled, ", ")
}
