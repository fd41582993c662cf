package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// JSON writes the verdict as the API returns it.
func JSON(w io.Writer, v critic.Verdict, _ Options) error { return writeJSON(w, v) }

// writeJSON also escapes what encoding/json lets through and a terminal or a
// CI runner would obey. The value that a parser reads is unchanged.
func writeJSON(w io.Writer, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, r := range strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`).Replace(encoded.String()) {
		if r > '~' && steersTerminal(r) {
			fmt.Fprintf(out, `\u%04x`, r)
		} else {
			_, _ = out.WriteRune(r) // Flush reports the first error.
		}
	}
	return out.Flush()
}
