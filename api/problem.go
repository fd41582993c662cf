package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// Problem is an error as RFC 9457 has it.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// retry is set where the same request may succeed later.
	retry bool
}

func (p *Problem) Error() string { return p.Detail }

// SetRetryAfter tells the caller to try again, where that may help.
func (p *Problem) SetRetryAfter(w http.ResponseWriter) {
	if p.retry {
		w.Header().Set("Retry-After", "1")
	}
}

func isProblem(err error) bool {
	_, ok := errors.AsType[*Problem](err)
	return ok
}

func problemf(status int, format string, args ...any) *Problem {
	return &Problem{
		Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...),
		retry: status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable,
	}
}

// TooLarge marks an error of Config.Read as being about size.
func TooLarge(err error) error { return problemf(http.StatusRequestEntityTooLarge, "%v", err) }

// ProblemOf says what a caller may be told of an error. The cause of one that
// is not the caller's fault goes to the log instead.
func (s *Server) ProblemOf(r *http.Request, err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return problemf(http.StatusNotFound, "this project has nothing by that id")
	case errors.Is(err, queue.ErrInvalid):
		return problemf(http.StatusUnprocessableEntity, "%v", err)
	case errors.Is(err, queue.ErrConflict), errors.Is(err, store.ErrNameTaken):
		return problemf(http.StatusConflict, "%v", err)
	case errors.Is(err, queue.ErrTooLarge):
		return problemf(http.StatusRequestEntityTooLarge, "%v", err)
	case r.Context().Err() != nil:
		return problemf(http.StatusRequestTimeout, "the caller went away")
	}
	s.config.Logger.Error("request failed", "method", r.Method, "path", r.URL.Path, "error", err)
	return problemf(http.StatusServiceUnavailable, "the database could not be used; send the request again")
}

// WriteError answers with err as a problem.
func (s *Server) WriteError(w http.ResponseWriter, r *http.Request, err error) {
	problem := s.ProblemOf(r, err)
	problem.SetRetryAfter(w)
	writeJSON(w, problem.Status, "application/problem+json", problem)
}

func writeJSON(w http.ResponseWriter, status int, contentType string, value any) {
	w.Header().Set("Cache-Control", "no-store")
	if status == http.StatusNoContent {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = encodeJSON(w, value) // This fails only when the caller has gone.
}

// encodeJSON leaves the & and < of a command as they were typed.
func encodeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
