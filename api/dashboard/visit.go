package dashboard

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	pageSize = 50
	// maxParameter is in bytes, and above the longest name.
	maxParameter = 1000
)

// visit is one request for a page or form.
type visit struct {
	*http.Request
	w   http.ResponseWriter
	ctx context.Context
	// These are set once the visitor is known.
	token         *store.Token
	project, csrf string
}

func newVisit(w http.ResponseWriter, r *http.Request) *visit {
	return &visit{Request: r, w: w, ctx: r.Context()}
}

// id is the path's {id}, fit for the database.
func (v *visit) id() string { return store.Text(v.PathValue("id"), maxParameter) }

// query is a parameter of the URL, fit for the database.
func (v *visit) query(name string) string {
	return strings.TrimSpace(store.Text(v.URL.Query().Get(name), maxParameter))
}

// number is a parameter of the URL, or 0.
func (v *visit) number(name string) int {
	n, _ := strconv.Atoi(v.query(name))
	return max(n, 0)
}

func (v *visit) page() store.Page {
	return store.Page{Before: int64(v.number("before")), Limit: pageSize}
}

func (v *visit) field(name string) string { return strings.TrimSpace(v.PostFormValue(name)) }

func (v *visit) redirect(location string) {
	http.Redirect(v.w, v.Request, location, http.StatusSeeOther)
}

func refuse(status int, detail string) error {
	return &api.Problem{Status: status, Title: http.StatusText(status), Detail: detail}
}

// handler answers a visit, or returns an error to show in its place.
type handler func(*visit) error

// page reads what a page shows.
type page func(*visit) (view, error)

func (d *Dashboard) open(pattern string, handle handler) {
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		v := newVisit(w, r)
		if err := handle(v); err != nil {
			d.fail(v, err)
		}
	})
}

func (d *Dashboard) signedIn(pattern string, role store.Role, handle handler) {
	d.open(pattern, func(v *visit) (err error) {
		if err = d.identify(v); errors.Is(err, store.ErrNotFound) {
			err = d.requireSignIn(v)
		}
		if err != nil || v.token == nil {
			return err
		}
		if v.Request, err = d.api.Admit(v.Request, v.token, role); err != nil {
			return err
		}
		v.ctx = v.Context()
		return handle(v)
	})
}

func (d *Dashboard) page(pattern string, role store.Role, read page) {
	d.signedIn(pattern, role, func(v *visit) error {
		view, err := read(v)
		if err != nil {
			return err
		}
		view.head().Notice = notices[v.query("done")]
		return d.render(v, http.StatusOK, view)
	})
}

// withQuery sets parameters, given as name, value, name, value. An empty value removes one.
func withQuery(location string, pairs ...string) string {
	path, query, _ := strings.Cut(location, "?")
	values, _ := url.ParseQuery(query)
	for i := 0; i < len(pairs); i += 2 {
		if values.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			values.Del(pairs[i])
		}
	}
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}

func runPath(id string) string { return "/runs/" + url.PathEscape(id) }
func gapPath(id string) string { return "/gaps/" + url.PathEscape(id) }
