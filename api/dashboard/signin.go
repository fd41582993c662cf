package dashboard

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	signInLifetime = 7 * 24 * time.Hour
	linkLifetime   = time.Hour
	tokenField     = "token"
	// maxAnonymousForm is the bytes read from a visitor who is not signed in. It has room for a pipeline's declarations.
	maxAnonymousForm = 256 << 10
)

// identify finds the token that the visitor signed in with, or returns store.ErrNotFound.
func (d *Dashboard) identify(v *visit) error {
	cookie, err := v.Cookie(d.cookieName)
	if err != nil {
		return store.ErrNotFound
	}
	return d.identifyBy(v, cookie.Value)
}

func (d *Dashboard) identifyBy(v *visit, secret string) error {
	token, err := d.store.SignedIn(v.ctx, secret)
	if err != nil {
		return err
	}
	// Only the cookie's holder can know this, and no replica has to keep it.
	v.token, v.project, v.csrf = token, token.Project, fmt.Sprintf("%.16x", sha256.Sum256([]byte("csrf "+secret)))
	return nil
}

// requireSignIn answers a visitor who is not signed in, unless the request itself signs them in.
// A form with something typed in it is carried through the sign-in page, and then comes back to be sent again.
func (d *Dashboard) requireSignIn(v *visit) error {
	switch {
	case v.Header.Get("Accept") == "text/event-stream":
		return refuse(http.StatusUnauthorized, "the sign-in has ended")
	case v.Method == http.MethodGet && v.URL.RequestURI() != "/":
		v.redirect(withQuery("/sign-in", "next", v.URL.RequestURI()))
		return nil
	}
	readAnonymousForm(v)
	if len(typedFields(v.PostForm)) == 0 {
		v.redirect("/sign-in")
		return nil
	}
	if !v.PostForm.Has(tokenField) {
		return d.askForToken(v, http.StatusUnauthorized, "Your sign-in has ended. Sign in again, and what you typed will still be there.")
	}
	return d.signInByToken(v)
}

func readAnonymousForm(v *visit) {
	v.Body = http.MaxBytesReader(v.w, v.Body, maxAnonymousForm)
	// This visitor is not authenticated, so a slow body must not hold the connection for long.
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(10 * time.Second))
	_ = v.ParseForm() // A form that cannot be read has no token, and is refused for that.
	v.Body = http.NoBody
}

type signInView struct {
	frame
	// Action is where the token goes, with the fields of Carried.
	Action  string
	Carried url.Values
}

func (d *Dashboard) signInPage(v *visit) error { return d.askForToken(v, http.StatusOK, "") }

func (d *Dashboard) askForToken(v *visit, status int, why string) error {
	here := withQuery("/sign-in", "next", v.query("next"))
	p := &signInView{frame: frame{template: "signin", Title: "Sign in", Here: here, Error: why}, Action: here}
	if typed := typedFields(v.PostForm); len(typed) > 0 {
		typed.Set(seenField, v.PostForm.Get(seenField))
		p.Action, p.Carried = v.URL.RequestURI(), typed
	}
	return d.render(v, status, p)
}

func (d *Dashboard) signIn(v *visit) error {
	readAnonymousForm(v)
	if err := d.signInByToken(v); err != nil || v.token == nil {
		return err
	}
	v.redirect(localPath(v.query("next")))
	return nil
}

// signInByToken sets v.token, or else asks for the token again.
func (d *Dashboard) signInByToken(v *visit) error {
	token, err := d.store.Authenticate(v.ctx, v.field(tokenField))
	if err == nil {
		// Each sign-in stores a row, so it counts towards the project's rate.
		_, err = d.api.Admit(v.Request, token, store.RolePipeline)
	}
	if err == nil {
		err = d.admit(v, token.ID)
	}
	if errors.Is(err, store.ErrNotFound) {
		return d.askForToken(v, http.StatusUnauthorized, "That is not a token of this server, or it has been revoked.")
	}
	return err
}

// admit gives the browser a cookie that stands for a token.
func (d *Dashboard) admit(v *visit, tokenID string) error {
	secret, err := d.store.SignIn(v.ctx, tokenID, store.Now().Add(signInLifetime))
	if err != nil {
		return err
	}
	d.setCookie(v, secret, int(signInLifetime.Seconds()))
	return d.identifyBy(v, secret)
}

func (d *Dashboard) signOut(v *visit) (outcome, error) {
	cookie, err := v.Cookie(d.cookieName)
	if err != nil {
		return outcome{}, err
	}
	if err := d.store.SignOut(v.ctx, cookie.Value); err != nil {
		return outcome{}, err
	}
	d.setCookie(v, "", -1)
	return outcome{Location: "/sign-in"}, nil
}

func (d *Dashboard) setCookie(v *visit, value string, maxAge int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: d.cookieName, Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.scheme() == "https",
	})
}

// scheme is the one that the browser used, which a proxy may have ended.
func (v *visit) scheme() string {
	if v.TLS != nil || v.Header.Get("X-Forwarded-Proto") == "https" || strings.HasPrefix(v.Header.Get("Origin"), "https:") {
		return "https"
	}
	return "http"
}

// localPath returns next if it stays on this server, and otherwise the first page.
func localPath(next string) string {
	// Browsers read a backslash as a slash, and drop the control characters that Parse refuses.
	_, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

// oneTimeLink lives in memory, so a restart ends it too.
type oneTimeLink struct {
	mu    sync.Mutex
	code  string
	until time.Time
}

// NewLink returns a path that signs a browser on this machine in with the first
// admin token: once, and within an hour.
func (d *Dashboard) NewLink() string {
	d.link.mu.Lock()
	defer d.link.mu.Unlock()
	d.link.code, d.link.until = strings.ToLower(rand.Text()), time.Now().Add(linkLifetime)
	return "/sign-in/" + d.link.code
}

func (l *oneTimeLink) redeem(code string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().After(l.until) || subtle.ConstantTimeCompare([]byte(code), []byte(l.code)) != 1 {
		return false
	}
	l.until = time.Time{}
	return true
}

func (d *Dashboard) signInByLink(v *visit) error {
	var err error
	if v.Method == http.MethodGet && v.isLocal() && d.link.redeem(v.PathValue("code")) {
		err = d.admit(v, store.FirstTokenID)
	} else {
		err = d.identify(v)
	}
	if errors.Is(err, store.ErrNotFound) {
		const why = "That link works once, for an hour, and only on the server's own machine. Sign in with a token."
		return d.askForToken(v, http.StatusUnauthorized, why)
	} else if err == nil {
		v.redirect("/")
	}
	return err
}

// isLocal is false behind a proxy, where whoever reads the server's log could otherwise use its link.
func (v *visit) isLocal() bool {
	header := v.Header.Get
	proxied := header("Forwarded")+header("X-Forwarded-For")+header("X-Forwarded-Proto")+header("X-Real-Ip") != ""
	return !proxied && IsLoopback(v.RemoteAddr) && IsLoopback(v.Host)
}

// IsLoopback reports whether a host, with or without its port, is this machine alone.
func IsLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
