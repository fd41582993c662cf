package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// annotationsShown is how many annotations of one level GitHub keeps from a step.
const annotationsShown = 10

// GitHub writes a verdict as workflow commands, which GitHub Actions shows as annotations.
func GitHub(w io.Writer, v critic.Verdict, o Options) error {
	out := bufio.NewWriter(w)
	// Every gap fails the step, so every gap is an error, whatever its severity.
	for _, gap := range v.Gaps {
		annotate(out, "error", fmt.Sprintf("Lacuna: %s (%s)", gap.Category, gap.Severity), o.fileOf(gap.At), gap.At.Line, explanation(gap))
	}
	for _, caution := range cautions(v) {
		annotate(out, caution.level("notice"), "Lacuna: "+caution.label, o.fileOf(caution.at), caution.at.Line, caution.text)
	}
	level, summary := "notice", Summary(v)
	if v.Status != critic.StatusComplete && len(v.Gaps) == 0 {
		level = "error"
	}
	if len(v.Gaps) > annotationsShown {
		summary += fmt.Sprintf("\nGitHub shows %d gaps as annotations. The step's log has them all.", annotationsShown)
	}
	annotate(out, level, "Lacuna", "", 0, summary)
	return out.Flush()
}

func annotate(w io.Writer, level, title, file string, line int, message string) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := func(value string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(Line(value)))
	}
	properties := "title=" + property(title)
	if file != "" {
		properties += ",file=" + property(filepath.ToSlash(filepath.Clean(file)))
		if line > 0 {
			properties += fmt.Sprintf(",line=%d", line)
		}
	}
	fmt.Fprintf(w, "::%s %s::%s\n", level, properties, data.Replace(message))
}
