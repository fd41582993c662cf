package dashboard

import (
	"bytes"
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"math"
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

// action does what a form asks.
type action func(*visit) (outcome, error)

// outcome is where a form leads: to a location or, with a secret that must be
// in no URL, straight back to the form's page.
type outcome struct {
	location string
	secret   *secret
}

// secret is a value that is shown once.
type secret struct{ Label, Value string }

// done leads to location, which then shows one of the notices.
func done(location, notice string, err error) (outcome, error) {
	return outcome{location: withQuery(location, "done", notice)}, err
}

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
			if v.Header.Get("Accept") == "text/event-stream" {
				return refuse(http.StatusUnauthorized, "the sign-in has ended")
			}
			next := ""
			if v.Method == http.MethodGet && v.URL.RequestURI() != "/" {
				next = v.URL.RequestURI()
			}
			v.redirect(withQuery("/sign-in", "next", next))
			return nil
		} else if err != nil {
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

// form serves an action. If that is refused, the form's page comes back with the reason and what was typed.
func (d *Dashboard) form(pattern string, role store.Role, act action, from page) {
	d.signedIn(pattern, role, func(v *visit) error {
		var result outcome
		refused := d.withForm(v, func() (err error) {
			if subtle.ConstantTimeCompare([]byte(v.field("csrf")), []byte(v.csrf)) != 1 {
				return refuse(http.StatusForbidden, "the form was not from this sign-in; send it again")
			}
			result, err = act(v)
			return err
		})
		if refused == nil && result.secret == nil {
			v.redirect(result.location)
			return nil
		}
		view, err := from(v)
		if err != nil {
			return cmp.Or(refused, err)
		}
		if refused == nil {
			view.head().Secret = result.secret
			return d.render(v, http.StatusOK, view)
		}
		problem := d.api.ProblemOf(v.Request, refused)
		if view.head().Error = "That did not work: " + problem.Detail; problem.Status != http.StatusForbidden {
			v.PostForm.Del("csrf")
			view.head().Typed = v.PostForm
		}
		return d.render(v, problem.Status, view)
	})
}

// withForm reads the form within the API's limits, and holds it in memory while use runs.
func (d *Dashboard) withForm(v *visit, use func() error) (err error) {
	refusal := &problemCatcher{ResponseWriter: v.w}
	d.api.WithBody(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		v.Request = r
		if err = cmp.Or(r.ParseForm(), r.ParseMultipartForm(math.MaxInt32)); err != nil && !errors.Is(err, http.ErrNotMultipart) {
			err = refuse(http.StatusBadRequest, "the form cannot be read: "+err.Error())
			return
		}
		err = use()
	})).ServeHTTP(refusal, v.Request)
	if problem := new(api.Problem); json.Unmarshal(refusal.body.Bytes(), problem) == nil {
		return problem
	}
	return err
}

// problemCatcher takes the JSON with which the API refuses a body, so that a page can say it instead.
type problemCatcher struct {
	http.ResponseWriter
	body bytes.Buffer
}

func (c *problemCatcher) WriteHeader(int)                {}
func (c *problemCatcher) Write(data []byte) (int, error) { return c.body.Write(data) }
func (c *problemCatcher) Unwrap() http.ResponseWriter    { return c.ResponseWriter }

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
