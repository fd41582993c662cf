// Package dashboard serves the service's pages: runs, gaps, trends and settings.
// They are rendered on the server and work without scripts, which add only live
// updates, copying and shortcuts.
package dashboard

import (
	"context"
	"net/http"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// Config is what a Dashboard is made from. Every field but TokenFile is required.
type Config struct {
	Store *store.Store
	Loop  *queue.Loop
	API   *api.Server
	// Prompt words a run's gaps as work for an agent.
	Prompt func(verdict critic.Verdict, goal string) string
	// TokenFile is where this machine keeps the first admin token.
	TokenFile string
	// Absence says what a category of gap lacks.
	Absence func(critic.Category) string
	// Redact removes secrets from what people type.
	Redact func(string) string
}

// Dashboard is the pages of one server.
type Dashboard struct {
	config  Config
	store   *store.Store
	loop    *queue.Loop
	api     *api.Server
	mux     *http.ServeMux
	link    oneTimeLink
	tallies tallyCache
	records recordCache
	// cookieName is the same for replicas, and differs between servers: a browser sends a host's cookies to all its ports.
	cookieName string
}

// contentPolicy lets a page load the embedded assets and nothing else. Trusted
// Types, with no policy, also bar the script from turning any text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Mount adds the pages to config.API. Call it before serving.
func Mount(ctx context.Context, config Config) (*Dashboard, error) {
	serverKey, err := config.Store.SharedKey(ctx, "cookie-name")
	if err != nil {
		return nil, err
	}
	d := &Dashboard{config: config, store: config.Store, loop: config.Loop, api: config.API, mux: http.NewServeMux()}
	d.cookieName = "lacuna_sign_in_" + versionOf(serverKey)[:8]
	d.routes()
	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.fail(newVisit(w, r), refuse(http.StatusForbidden, "another site sent this form"))
	}))
	guarded := guard.Handler(d.mux)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
	for _, path := range []string{"/runs", "/gaps", "/trends", "/settings", "/start", "/live", "/sign-in", "/sign-out", "/assets"} {
		d.api.MountOpen(path, handler)
		d.api.MountOpen(path+"/*", handler)
	}
	d.api.MountOpen("/", handler)
	return d, nil
}

// routes gives each page and form the role that the API asks for the same thing.
func (d *Dashboard) routes() {
	const pipeline, reviewer, admin = store.RolePipeline, store.RoleReviewer, store.RoleAdmin

	d.mux.HandleFunc("GET /assets/{name}", serveAsset)
	d.open("GET /sign-in", d.signInPage)
	d.open("POST /sign-in", d.signIn)
	d.open("GET /sign-in/{code}", d.signInByLink)
	d.open("/", func(*visit) error { return refuse(http.StatusNotFound, "there is no such page") })
	d.form("POST /sign-out", pipeline, d.signOut, d.runs)
	d.signedIn("GET /live", pipeline, d.live)

	d.page("GET /{$}", pipeline, d.runs)
	d.page("GET /runs", pipeline, d.runs)
	d.page("GET /start", pipeline, d.start)
	d.form("POST /start", pipeline, d.upload, d.start)
	d.page("GET /runs/{id}", pipeline, d.run)
	d.page("GET /runs/{id}/record", pipeline, d.record)
	d.form("POST /runs/{id}/retry", pipeline, d.retryRun, d.run)
	d.form("POST /runs/{id}/delete", admin, d.deleteRun, d.run)

	d.page("GET /gaps", pipeline, d.gaps)
	d.page("GET /gaps/{id}", pipeline, d.gap)
	d.form("POST /gaps/{id}/waive", reviewer, d.waiveGap, d.gap)
	d.replacingForm("POST /gaps/{id}/dispatch", reviewer, d.dispatchGap, d.gap, d.attemptVersion)
	d.page("GET /trends", pipeline, d.trends)

	d.page("GET /settings", admin, d.tokens)
	d.page("GET /settings/tokens", admin, d.tokens)
	d.form("POST /settings/tokens", admin, d.createToken, d.tokens)
	d.form("POST /settings/tokens/{id}/revoke", admin, d.revokeToken, d.tokens)
	d.page("GET /settings/endpoints", admin, d.endpoints)
	d.form("POST /settings/endpoints", admin, d.addEndpoint, d.endpoints)
	d.form("POST /settings/endpoints/{id}/test", admin, d.testEndpoint, d.endpoints)
	d.form("POST /settings/endpoints/{id}/enable", admin, d.enableEndpoint, d.endpoints)
	d.form("POST /settings/endpoints/{id}/disable", admin, d.disableEndpoint, d.endpoints)
	d.replacingForm("POST /settings/endpoints/{id}/rotate", admin, d.rotateSecret, d.endpoints, d.secretVersion)
	d.form("POST /settings/endpoints/{id}/delete", admin, d.deleteEndpoint, d.endpoints)
	d.form("POST /settings/deliveries/{id}/replay", admin, d.replayDelivery, d.endpoints)
	d.page("GET /settings/pipelines", admin, d.pipelines)
	d.page("GET /settings/pipeline", admin, d.pipeline)
	d.replacingForm("POST /settings/pipeline", admin, d.savePipeline, d.pipeline, d.settingsVersion)
	d.replacingForm("POST /settings/pipeline/withdraw", admin, d.withdrawExcuse, d.pipeline, d.excuseVersion)
}
