package dashboard

import (
	"io"
	"net/http"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	// A browser connects again when a stream ends, and must then still be signed in.
	streamLifetime = 5 * time.Minute
	// liveHeartbeat is the longest time between two events. It makes up for lost signals, refreshes
	// times such as "5 minutes ago" and keeps proxies from closing the stream.
	liveHeartbeat = 5 * time.Second
	// livePause gathers a busy project's changes.
	livePause = 250 * time.Millisecond
)

// liveAll is the stream of a whole project.
const liveAll = "/live"

func liveRun(id string) string { return withQuery(liveAll, "run", id) }

// live tells a page when to load itself again, as server-sent events that hold nothing else.
func (d *Dashboard) live(v *visit) error {
	ctx, done, err := d.api.Patience(v.ctx, streamLifetime)
	if err != nil {
		return err
	}
	defer done()
	topic := store.ProjectTopic(v.project)
	if run := v.query("run"); run != "" {
		topic = store.RunTopic(v.project, run)
	}
	watcher := d.store.Watch(topic)
	defer watcher.Close()
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	// The first event covers what changed between the page and its stream.
	for ctx.Err() == nil {
		if _, err := io.WriteString(v.w, "retry: 1000\ndata: changed\n\n"); err != nil || http.NewResponseController(v.w).Flush() != nil {
			break
		}
		select {
		case <-time.After(livePause):
		case <-ctx.Done():
		}
		select {
		case <-watcher.C:
		case <-time.After(liveHeartbeat):
		case <-ctx.Done():
		}
	}
	return nil
}
