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
	cookieName     = "lacuna_sign_in"
	signInLifetime = 7 * 24 * time.Hour
	linkLifetime   = time.Hour
	maxSignInForm  = 16 << 10
)

// identify finds the token that the visitor signed in with, or returns store.ErrNotFound.
func (d *Dashboard) identify(v *visit) error {
	cookie, err := v.Cookie(cookieName)
	if err != nil {
		return store.ErrNotFound
	}
	token, err := d.store.SignedIn(v.ctx, cookie.Value)
	if err != nil {
		return err
	}
	// Only the cookie's holder can know this, and no replica has to keep it.
	v.token, v.project, v.csrf = token, token.Project, fmt.Sprintf("%.16x", sha256.Sum256([]byte("csrf "+cookie.Value)))
	return nil
}

type signInView struct {
	frame
	Next string
}

func (d *Dashboard) signInPage(v *visit) error { return d.askForToken(v, http.StatusOK, "") }

func (d *Dashboard) askForToken(v *visit, status int, why string) error {
	return d.render(v, status, &signInView{frame{template: "signin", Title: "Sign in", Here: withQuery("/sign-in", "next", v.query("next")), Error: why}, v.query("next")})
}

func (d *Dashboard) signIn(v *visit) error {
	v.Body = http.MaxBytesReader(v.w, v.Body, maxSignInForm)
	// Anyone can get this far, so nobody may dawdle.
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(10 * time.Second))
	token, err := d.store.Authenticate(v.ctx, v.field("token"))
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

// admit gives the browser a cookie that stands for a token, and sends it on.
func (d *Dashboard) admit(v *visit, tokenID string) error {
	secret, err := d.store.SignIn(v.ctx, tokenID, store.Now().Add(signInLifetime))
	if err != nil {
		return err
	}
	v.setCookie(secret, int(signInLifetime.Seconds()))
	v.redirect(localPath(v.query("next")))
	return nil
}

func (d *Dashboard) signOut(v *visit) (outcome, error) {
	cookie, err := v.Cookie(cookieName)
	if err != nil {
		return outcome{}, err
	}
	if err := d.store.SignOut(v.ctx, cookie.Value); err != nil {
		return outcome{}, err
	}
	v.setCookie("", -1)
	return outcome{location: "/sign-in"}, nil
}

func (v *visit) setCookie(value string, maxAge int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.scheme() == "https",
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
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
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
	err := store.ErrNotFound
	if v.Method == http.MethodGet && v.isLocal() && d.link.redeem(v.PathValue("code")) {
		err = d.admit(v, store.FirstTokenID)
	} else if d.identify(v) == nil {
		v.redirect("/")
		return nil
	}
	if errors.Is(err, store.ErrNotFound) {
		return d.askForToken(v, http.StatusUnauthorized, "That link works once, for an hour, and only on the server's own machine. Sign in with a token.")
	}
	return err
}

// isLocal is false behind a proxy, where whoever reads the server's log could otherwise use its link.
func (v *visit) isLocal() bool {
	proxied := v.Header.Get("Forwarded")+v.Header.Get("X-Forwarded-For")+v.Header.Get("X-Forwarded-Proto")+v.Header.Get("X-Real-Ip") != ""
	return !proxied && IsLoopback(v.RemoteAddr) && IsLoopback(v.Host)
}

// IsLoopback reports whether a host, with or without its port, is this machine alone.
func IsLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
