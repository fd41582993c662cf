package view

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// Progress returns a function that draws a bar on a terminal, and erases it at
// the end. A scan too short to wait for draws nothing.
func Progress(terminal io.Writer) func(done, total int) {
	const width, patience, frame = 30, 300 * time.Millisecond, 60 * time.Millisecond
	next, drawn := time.Now().Add(patience), false
	return func(done, total int) {
		switch {
		case done == total && drawn:
			fmt.Fprint(terminal, "\r\x1b[K")
		case done < total && time.Now().After(next):
			filled := width * done / total
			fmt.Fprintf(terminal, "\rReading sessions %s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", width-filled), done, total)
			next, drawn = time.Now().Add(frame), true
		}
	}
}
