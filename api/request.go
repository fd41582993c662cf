package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// request is an admitted call. Reading a query parameter takes it out of query,
// and the first fault in one is kept for check.
type request struct {
	// fileNames is set once a record has been read from a multipart body.
	fileNames []string
	*http.Request
	ctx     context.Context
	caller  *store.Token
	project string
	body    *body
	query   url.Values
	fault   error
}

func newRequest(r *http.Request) (*request, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	for _, text := range append(slices.Concat(slices.Collect(maps.Values(query))...), r.URL.Path) {
		if text != store.Text(text, math.MaxInt) {
			return nil, problemf(http.StatusBadRequest, "the URL has a NUL or is not UTF-8")
		}
	}
	caller := Caller(r.Context())
	return &request{Request: r, ctx: r.Context(), caller: caller, project: caller.Project, body: r.Body.(*body), query: query}, nil
}

// path returns a parameter of the route, which chi leaves escaped if the path has an escaped slash.
func (r *request) path(name string) string {
	value := chi.URLParam(r.Request, name)
	if r.URL.RawPath != "" {
		value, _ = url.PathUnescape(value) // net/http has already parsed it.
	}
	return value
}

func (r *request) fail(format string, args ...any) {
	if r.fault == nil {
		r.fault = problemf(http.StatusBadRequest, format, args...)
	}
}

// check returns the first fault. A parameter that nothing has read is one, since
// a misspelt require=model must not pass for none.
func (r *request) check() error {
	for name := range r.query {
		r.fail("this call has no parameter %q", name)
	}
	return r.fault
}

func (r *request) text(name string) string {
	values := r.query[name]
	delete(r.query, name)
	if len(values) == 0 {
		return ""
	}
	if len(slices.Compact(values)) > 1 {
		r.fail("%s is given more than once", name)
	}
	return values[0]
}

// choice returns one of choices, or the zero value if the parameter is left out.
func choice[T ~string](r *request, name string, choices ...T) T {
	value := T(strings.ToLower(r.text(name)))
	if value != "" && !slices.Contains(choices, value) {
		r.fail("%s is %q; it must be one of %q", name, value, choices)
	}
	return value
}

// flag takes a parameter with no value, as in ?draft, to be true.
func (r *request) flag(name string) bool {
	given, text := r.query.Has(name), r.text(name)
	if text == "" {
		return given
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		r.fail("%s is %q; it must be true or false", name, text)
	}
	return value
}

// count returns a number from 1 to most, or 0 if the parameter is left out.
func (r *request) count(name string, most int) int {
	text := r.text(name)
	value, err := strconv.Atoi(text)
	if text != "" && (err != nil || value < 1 || value > most) {
		r.fail("%s is %q; it must be a whole number from 1 to %d", name, text, most)
	}
	return value
}

func (r *request) duration(name string) (value store.Duration) {
	if text := r.text(name); text != "" {
		if err := value.UnmarshalText([]byte(text)); err != nil {
			r.fail("%s: %v", name, err)
		}
	}
	return value
}

func (r *request) wait() time.Duration { return time.Duration(r.duration("wait")) }

func (r *request) page() store.Page {
	page := store.Page{Limit: r.count("limit", 500)}
	if text := r.text("cursor"); text != "" {
		before, err := strconv.ParseUint(text, 10, 63)
		if page.Before = int64(before); err != nil {
			r.fail("cursor must be the next_cursor of the page before")
		}
	}
	return page
}

// pageOf is a list's answer.
func pageOf[T any](key string, items []T, next int64, err error) (int, any, error) {
	page := map[string]any{key: items}
	if next != 0 {
		page["next_cursor"] = strconv.FormatInt(next, 10)
	}
	return http.StatusOK, page, err
}

// json returns the body as UTF-8, without a byte order mark or surrounding space.
func (r *request) json() []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), r.body.data) // Broken text is replaced, never refused.
	return bytes.TrimSpace(text)
}

// decode reads the body into value, refusing unknown keys. No body is an empty object.
func (r *request) decode(value any) error {
	text := r.json()
	if err := r.check(); err != nil || len(text) == 0 {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(value); err != nil {
		return badJSON(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return problemf(http.StatusBadRequest, "the body goes on after its JSON")
	}
	return nil
}

func badJSON(err error) error {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mistyped.Field == "" {
			return problemf(http.StatusBadRequest, "the body must be a JSON object")
		}
		return problemf(http.StatusBadRequest, "%s cannot be a JSON %s", mistyped.Field, mistyped.Value)
	}
	return problemf(http.StatusBadRequest, "the body cannot be read: %s", strings.TrimPrefix(err.Error(), "json: "))
}
