package agent

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
)

// Share sends a session's verdict to the team's service. The transcript stays
// here. With no user named, git's is used.
func Share(ctx context.Context, service *client.Client, user string, s *Session, verdict critic.Verdict) error {
	git := func(args ...string) string {
		out, _ := exec.CommandContext(ctx, "git", append([]string{"-C", s.Dir}, args...)...).Output()
		return strings.TrimSpace(string(out))
	}
	shared := client.Session{
		ID: s.ID, Host: s.Host, Verdict: verdict,
		User:       cmp.Or(user, git("config", "user.email"), os.Getenv("USER"), os.Getenv("USERNAME")),
		Repository: cmp.Or(remoteName(git("config", "remote.origin.url")), filepath.Base(Repository(s.Dir))),
		Branch:     cmp.Or(git("branch", "--show-current"), s.Branch),
	}
	if len(s.Models) > 0 {
		shared.Model = s.Models[len(s.Models)-1]
	}
	return service.PostSession(ctx, shared)
}

// remoteName is a remote's host and path: the same for each way of cloning it,
// and without the credentials that a URL can hold.
func remoteName(remote string) string {
	if parsed, err := url.Parse(remote); err == nil && parsed.Host != "" {
		remote = parsed.Hostname() + parsed.Path
	} else {
		remote = strings.Replace(remote[strings.LastIndex(remote, "@")+1:], ":", "/", 1)
	}
	return strings.TrimSuffix(strings.TrimSuffix(remote, "/"), ".git")
}
