package dashboard

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"sync"

	"github.com/lacuna-critic/lacuna/internal/store"
)

//go:embed templates assets
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/*.html"))
})

// notices are named in a URL and worded here, so that a link cannot put its own words on a page.
// Each tells only what was done, since the page below it goes on changing.
var notices = map[string]string{
	"waived":     "Your waiver was recorded.",
	"dispatched": "The gap was sent out again.",
	"retried":    "The run was given its rounds and its time again.",
	"deleted":    "Deleted.",
	"revoked":    "The token was revoked.",
	"tested":     "A test event was queued. Its result shows under Deliveries.",
	"replayed":   "The delivery was queued again. Its result shows under Deliveries.",
	"saved":      "Saved.",
	"withdrawn":  "The excuse was withdrawn.",
}

// view is what a template is given. Each embeds a frame.
type view interface{ head() *frame }

// frame is what every page has around its content.
type frame struct {
	template       string
	Title, Section string
	// Here is the page's own address. Live, if set, is the stream that says when to load that again.
	Here, Live string

	Token         *store.Token
	CSRF, Once    string
	Notice, Error string
	Secret        *secret
	// Typed is the form that was refused. Outdated is set if that was for a newer save.
	Typed    url.Values
	Outdated bool
}

func (f *frame) head() *frame { return f }

// Can reports whether the visitor has a role.
func (f *frame) Can(role store.Role) bool { return f.Token != nil && f.Token.Role.Allows(role) }

// With is the page's address with parameters changed, back at its first page.
func (f *frame) With(pairs ...any) string {
	texts := []string{"before", ""}
	for _, value := range pairs {
		texts = append(texts, fmt.Sprint(value))
	}
	return withQuery(f.Here, texts...)
}

func (d *Dashboard) render(v *visit, status int, view view) error {
	f := view.head()
	f.Token, f.CSRF, f.Once = v.token, v.csrf, rand.Text()
	f.Here = cmp.Or(f.Here, withQuery(v.URL.RequestURI(), "done", ""))
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, f.template+".html", view); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = page.WriteTo(v.w) // This fails only when the visitor has gone.
	return nil
}

type errorView struct {
	frame
	Status int
	Detail string
}

func (d *Dashboard) fail(v *visit, err error) {
	problem := d.api.ProblemOf(v.Request, err)
	problem.SetRetryAfter(v.w)
	view := &errorView{frame{template: "error", Title: problem.Title}, problem.Status, problem.Detail}
	if err := d.render(v, problem.Status, view); err != nil {
		d.api.WriteError(v.w, v.Request, err)
	}
}

// assetVersion changes with any asset, so that browsers may keep them for good.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "assets/*")
	for _, name := range names {
		data, _ := files.ReadFile(name)
		sum.Write(data)
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}
