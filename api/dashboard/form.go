package dashboard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// Every form is served here, and carries these hidden fields.
const (
	// csrfField ties the form to its sign-in.
	csrfField = "csrf"
	// onceField is new each time that a page is opened. The same form sent again gets its first outcome, and does nothing.
	onceField = "once"
	// seenField is the version of what the form would replace, as its page showed it.
	seenField = "seen"
)

// keyPoll is how often a form looks whether the one ahead of it has finished.
const keyPoll = 50 * time.Millisecond

// action does what a form asks.
type action func(*visit) (outcome, error)

// version reads the present version of what a form would replace.
type version func(*visit) (string, error)

// outcome is where a form leads: to a location or, with a secret that must be
// in no URL, straight back to the form's page.
type outcome struct {
	Location string
	Secret   *secret
}

// secret is a value that is shown once.
type secret struct{ Label, Value string }

// done leads to location, which then shows one of the notices.
func done(location, notice string, err error) (outcome, error) {
	return outcome{Location: withQuery(location, "done", notice)}, err
}

// versionOf is a digest that changes with any of the values.
func versionOf(values ...any) string {
	encoded, _ := json.Marshal(values) // They are plain data.
	return fmt.Sprintf("%.12x", sha256.Sum256(encoded))
}

var (
	errOtherSignIn = refuse(http.StatusForbidden, "this form was opened under an earlier sign-in, so nothing was changed; send it again")
	errNewerSave   = refuse(http.StatusConflict, "this has changed since you opened the page, so nothing was done; look at it again first")
)

// form serves an action. If that is refused, the form's page comes back with the reason and what was typed.
func (d *Dashboard) form(pattern string, role store.Role, act action, from page) {
	d.replacingForm(pattern, role, act, from, nil)
}

// replacingForm is form for an action that must not overwrite a change which its sender has not seen.
func (d *Dashboard) replacingForm(pattern string, role store.Role, act action, from page, current version) {
	d.signedIn(pattern, role, func(v *visit) error {
		var result outcome
		refused := d.withForm(v, func() (err error) {
			if subtle.ConstantTimeCompare([]byte(v.field(csrfField)), []byte(v.csrf)) != 1 {
				// The page will come back with the present version, so this is the last chance to say that it has changed.
				return cmp.Or(checkSeen(v, current), errOtherSignIn)
			}
			result, err = d.once(v, func() (outcome, error) { return d.ifUnchanged(v, current, act) })
			return err
		})
		if refused == nil && result.Secret == nil {
			v.redirect(result.Location)
			return nil
		}
		view, err := from(v)
		if err != nil {
			return cmp.Or(refused, err)
		}
		f := view.head()
		if refused == nil {
			f.Secret = result.Secret
			return d.render(v, http.StatusOK, view)
		}
		problem := d.api.ProblemOf(v.Request, refused)
		f.Error, f.Typed, f.Outdated = "That did not work: "+problem.Detail, typedFields(v.PostForm), errors.Is(refused, errNewerSave)
		return d.render(v, problem.Status, view)
	})
}

// typedFields leaves out the hidden fields, and the token of a sign-in.
func typedFields(form url.Values) url.Values {
	typed := url.Values{}
	for name, values := range form {
		if name != csrfField && name != onceField && name != seenField && name != tokenField {
			typed[name] = values
		}
	}
	return typed
}

// once acts on the first sending of a form, and gives a repeat the same outcome.
func (d *Dashboard) once(v *visit, act func() (outcome, error)) (result outcome, refused error) {
	if v.field(onceField) == "" {
		return act()
	}
	sent := []any{v.csrf, v.URL.RequestURI(), v.PostForm}
	if v.MultipartForm != nil {
		sent = append(sent, v.MultipartForm.File)
	}
	// A second click makes the browser drop the first request, which must still finish.
	v.ctx = context.WithoutCancel(v.ctx)
	earlier, err := d.onceWaiting(v, versionOf(sent...), func() []byte {
		if result, refused = act(); refused != nil {
			return nil
		}
		encoded, _ := json.Marshal(result) // It holds only strings.
		return encoded
	})
	if earlier != nil {
		err = json.Unmarshal(earlier, &result)
	}
	return result, cmp.Or(refused, err)
}

// ifUnchanged lets one form at a time look at the version and act.
func (d *Dashboard) ifUnchanged(v *visit, current version, act action) (result outcome, refused error) {
	if current == nil {
		return act(v)
	}
	_, err := d.onceWaiting(v, versionOf(v.project, v.URL.RequestURI()), func() []byte {
		if refused = checkSeen(v, current); refused == nil {
			result, refused = act(v)
		}
		return nil
	})
	return result, cmp.Or(refused, err)
}

func checkSeen(v *visit, current version) error {
	if current == nil || v.field(seenField) == "" {
		return nil
	}
	present, err := current(v)
	if err == nil && present != v.field(seenField) {
		return errNewerSave
	}
	return err
}

// onceWaiting is the API's Once, but waits while the key is in use.
func (d *Dashboard) onceWaiting(v *visit, key string, do func() []byte) (earlier []byte, err error) {
	for {
		if earlier, err = d.api.Once(v.Context(), key, "", do); !errors.Is(err, api.ErrKeyInUse) {
			return earlier, err
		}
		time.Sleep(keyPoll)
	}
}

// withForm reads the form within the API's limits, and holds it in memory while use runs.
func (d *Dashboard) withForm(v *visit, use func() error) error {
	r, release, err := d.api.ReadBody(v.w, v.Request)
	if err != nil {
		return err
	}
	defer release()
	v.Request = r
	if err := cmp.Or(r.ParseForm(), r.ParseMultipartForm(math.MaxInt32)); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return refuse(http.StatusBadRequest, "the form cannot be read: "+err.Error())
	}
	return use()
}
