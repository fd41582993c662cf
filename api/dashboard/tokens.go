package dashboard

import (
	"cmp"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

const tokensPath = "/settings/tokens"

type tokensView struct {
	frame
	Tokens []*store.Token
	Roles  []store.Role
}

func (d *Dashboard) tokens(v *visit) (view, error) {
	tokens, err := d.store.Tokens(v.ctx, v.project)
	return &tokensView{frame{template: "tokens", Title: "Tokens", Section: "settings", Here: tokensPath}, tokens, store.Roles}, err
}

// Warning says what revoking a token will do.
func (p *tokensView) Warning(token *store.Token) string {
	warning := "Whatever uses the token “" + token.Name + "” stops working. That cannot be undone."
	if token.ID == p.Token.ID {
		warning += " You are signed in with it, so you will be signed out."
	}
	if token.IsLastAdmin(p.Tokens) {
		warning += " It is the project’s last admin token: nobody can change settings until one is made on the server, " +
			"with “lacuna token create NAME --role admin --project " + token.Project + "”."
	}
	return warning
}

func (d *Dashboard) createToken(v *visit) (outcome, error) {
	name, role := v.field("name"), store.Role(v.field("role"))
	if err := cmp.Or(queue.CheckName("the name", name), queue.CheckRole(role)); err != nil {
		return outcome{}, err
	}
	token, err := d.store.CreateToken(v.ctx, v.project, name, role)
	if err != nil {
		return outcome{}, err
	}
	return outcome{Secret: &secret{"The token for " + name, token.Secret}}, nil
}

func (d *Dashboard) revokeToken(v *visit) (outcome, error) {
	return done(tokensPath, "revoked", d.store.RevokeToken(v.ctx, v.project, v.id()))
}
