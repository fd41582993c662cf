package formats

import (
	"crypto/rand"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/secrets"
)

var redactionKey = sync.OnceValue(rand.Text)

// SetRedactionKey says where the key of placeholders comes from, in place of a random one for each process.
// key is called once, when the first secret is found. Call this before reading anything.
func SetRedactionKey(key func() string) { redactionKey = sync.OnceValue(key) }

// Redact replaces each secret in text with a critic.Placeholder. docs/security.md lists what it finds.
func Redact(text string) string { return secrets.Replace(text, placeholder) }

func placeholder(secret string) string { return critic.Placeholder(redactionKey(), secret) }

// safeMember is safe for the value of a JSON member or an attribute, whose key may show that it is a secret.
func safeMember(key, text string) string {
	if secrets.IsSecretMember(key, text) {
		return placeholder(text)
	}
	return safe(text)
}
