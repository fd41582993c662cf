package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// tableBytes keeps the two tables within the 1 MiB above which GitHub discards a step's summary.
const tableBytes = 400 << 10

// Markdown writes a verdict for a job summary or a pull request comment.
func Markdown(w io.Writer, v critic.Verdict, o Options) error {
	var page strings.Builder
	fmt.Fprintf(&page, "### Lacuna: %s\n\n", markdownText(string(v.Status)))
	if v.ID != "" {
		fmt.Fprintf(&page, "Run %s: ", markdownText(v.ID))
	}
	fmt.Fprintf(&page, "**%s** (%s)\n", markdownText(outcome(v)), markdownText(counts(v)))

	var rows [][]string
	for _, gap := range v.Gaps {
		rows = append(rows, []string{
			string(gap.Severity), string(gap.Category), gap.Action, gap.Evidence, excerpt(gap.Quote), o.where(gap.At),
		})
	}
	writeTable(&page, []string{"Severity", "Category", "Action", "What is absent", "Quote", "Where"}, rows)

	rows = nil
	for _, a := range append(cautions(v), setAside(v)...) {
		rows = append(rows, []string{a.label, a.placed(o)})
	}
	writeTable(&page, []string{"Not a gap", "Why"}, rows)

	_, err := io.WriteString(w, page.String())
	return err
}

func writeTable(page *strings.Builder, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(page, "\n| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	end := page.Len() + tableBytes
	for i, cells := range rows {
		row := "|"
		for _, cell := range cells {
			row += " " + markdownText(cell) + " |"
		}
		if page.Len()+len(row) > end {
			fmt.Fprintf(page, "\n%s left out. The JSON verdict has them all.\n", plural(len(rows)-i, "row"))
			return
		}
		page.WriteString(row + "\n")
	}
}

// markdownText escapes what means something inside a line of GitHub's
// Markdown, bare web addresses included.
func markdownText(text string) string {
	var escaped strings.Builder
	text = Line(text)
	for i, r := range text {
		address := strings.HasPrefix(text[i:], "://") || r == '.' && strings.EqualFold(text[max(i-3, 0):i], "www")
		if address || strings.ContainsRune("\\`*_[]<>|~&$@#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
