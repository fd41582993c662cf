package view

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// Progress returns a function that draws a bar on a terminal, and erases it at
// the end. Work that takes less than patience draws nothing.
func Progress(terminal io.Writer, label string, patience time.Duration) func(done, total int) {
	const width, frame = 30, 60 * time.Millisecond
	next, drawn := time.Now().Add(patience), false
	return func(done, total int) {
		switch {
		case done == total && drawn:
			fmt.Fprint(terminal, "\r\x1b[K")
		case done < total && !time.Now().Before(next):
			filled := width * done / total
			fmt.Fprintf(terminal, "\r%s %s%s %d/%d", label, strings.Repeat("█", filled), strings.Repeat("░", width-filled), done, total)
			next, drawn = time.Now().Add(frame), true
		}
	}
}
