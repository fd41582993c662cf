package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
)

// bodyTimeout lets the largest default body through a 2 Mbit/s link.
const bodyTimeout = 150 * time.Second

// body is a request's whole body, in memory and counted against its project's share of it.
type body struct {
	bytes.Reader
	data    []byte
	quota   *quota
	project string
	held    int64
}

// Close does nothing, since net/http may call it while the data is still in use.
func (*body) Close() error { return nil }

// hold counts n more bytes against the project, if it has room.
func (b *body) hold(n int64) bool {
	if !b.quota.take(b.project, n) {
		return false
	}
	b.held += n
	return true
}

// release lets go of the data, which a caller that goes on to wait no longer needs.
func (b *body) release() {
	b.quota.give(b.project, b.held)
	b.held, b.data = 0, nil
	b.Reset(nil)
}

// ReadBody returns an admitted request with its body in memory, decompressed and within the limits.
// Unless it fails, the caller must call release.
func (s *Server) ReadBody(w http.ResponseWriter, r *http.Request) (_ *http.Request, release func(), err error) {
	b := &body{quota: s.bodies, project: Caller(r.Context()).Project}
	if r.Body != nil && r.Body != http.NoBody {
		// Neither call can fail on a real connection, and in process there is no need.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout))
		if err := s.fill(b, r); err != nil {
			b.release()
			discardRest(w, r)
			return r, nil, err
		}
		_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	}
	b.Reset(b.data)
	r = r.WithContext(r.Context())
	r.Body, r.ContentLength = b, int64(len(b.data))
	r.Header.Del("Content-Encoding")
	return r, b.release, nil
}

// discardRest lets a refused upload finish, within bounds. Many clients read no
// answer until they have sent everything, and would see only a broken connection.
func discardRest(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Connection", "close")
	if r.Header.Get("Expect") == "" {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(2 * time.Second))
		_, _ = io.CopyN(io.Discard, r.Body, 256<<20)
	}
}

func (s *Server) fill(b *body, r *http.Request) (err error) {
	if r.ContentLength > s.config.MaxBody {
		return s.errTooLarge()
	}
	source := io.LimitReader(r.Body, s.config.MaxBody+1)
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		if source, err = gzip.NewReader(source); err != nil {
			return problemf(http.StatusBadRequest, "the body is not gzip: %v", err)
		}
	default:
		return problemf(http.StatusUnsupportedMediaType, "Content-Encoding is %q; only gzip is read", encoding)
	}
	b.data, err = s.readCounted(b, source, r.ContentLength, s.config.MaxBody)
	return err
}

// readCounted reads up to limit bytes, and counts them against b's project. Room
// is taken as bytes arrive, so that a stalled upload holds little.
func (s *Server) readCounted(b *body, source io.Reader, expected, limit int64) (data []byte, err error) {
	var held int64
	for room := min(max(expected, 4<<10), 1<<20, limit); ; room = min(2*room, limit) {
		if !b.hold(room - held) {
			return nil, errBusy()
		}
		// One spare byte lets the read see the end of a body that fills room exactly, or that it is over the limit.
		held, data = room, append(make([]byte, 0, room+1), data...)
		for len(data) < cap(data) {
			n, err := source.Read(data[len(data):cap(data)])
			switch data = data[:len(data)+n]; {
			case int64(len(data)) > limit:
				return nil, s.errTooLarge()
			case errors.Is(err, io.EOF):
				return data, nil
			case err != nil:
				return nil, problemf(http.StatusBadRequest, "the body could not be read: %v", err)
			}
		}
	}
}

func (s *Server) errTooLarge() error {
	return problemf(http.StatusRequestEntityTooLarge, "the body is over the limit of %s, counted after decompression",
		humanize.IBytes(uint64(s.config.MaxBody)))
}

func errBusy() error {
	return problemf(http.StatusTooManyRequests, "too many large requests are in progress")
}
