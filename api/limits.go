package api

import (
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxWait is the longest that a caller is held; a longer wait is cut to it.
const maxWait = 5 * time.Minute

// rates maps a project to its limiter.
type rates struct{ sync.Map }

// allow lets a project burst to twice its rate.
func (r *rates) allow(project string, perSecond int) bool {
	limiter, found := r.Load(project)
	if !found {
		limiter, _ = r.LoadOrStore(project, rate.NewLimiter(rate.Limit(perSecond), 2*perSecond))
	}
	return limiter.(*rate.Limiter).Allow()
}

// quota shares something among projects so that no one of them can take it all.
type quota struct {
	each, all int64
	mu        sync.Mutex
	used      map[string]int64
	total     int64
}

func newQuota(each, all int64) *quota { return &quota{each: each, all: all, used: map[string]int64{}} }

func (q *quota) take(project string, n int64) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.used[project]+n > q.each || q.total+n > q.all {
		return false
	}
	q.used[project] += n
	q.total += n
	return true
}

func (q *quota) give(project string, n int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used[project] -= n
	q.total -= n
}

// Patience counts the caller among its project's waiting ones, and returns a
// context that ends after wait, or when the caller leaves or the server drains.
// The caller must call done.
func (s *Server) Patience(ctx context.Context, wait time.Duration) (patience context.Context, done func(), err error) {
	project := Caller(ctx).Project
	if wait > 0 && !s.waiters.take(project, 1) {
		return nil, nil, problemf(http.StatusTooManyRequests, "too many callers are waiting; a project may have %d", s.config.MaxWaiting)
	}
	patience, cancel := context.WithTimeout(ctx, min(wait, maxWait))
	if wait <= 0 {
		return patience, cancel, nil
	}
	stop := context.AfterFunc(s.draining, cancel)
	return patience, func() {
		stop()
		cancel()
		s.waiters.give(project, 1)
	}, nil
}
