package main

import (
	"context"
	"crypto/rand"
	"log/slog"
	"path/filepath"

	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// localRedactionKey returns the key that this machine keeps, so that a secret gets the same placeholder each time.
// Where none can be kept, a new one serves as well for this process.
func localRedactionKey() string {
	dir, err := dataDir()
	if err != nil {
		return rand.Text()
	}
	key, _ := keptSecret(filepath.Join(dir, "redaction-key"))
	if key == "" {
		return rand.Text()
	}
	return key
}

// shareRedactionKey gives every replica the same key: the one given, or else one that the database keeps.
func shareRedactionKey(ctx context.Context, kept *store.Store, key string) (err error) {
	if key == "" {
		key, err = kept.SharedKey(ctx, "redaction")
	}
	formats.SetRedactionKey(func() string { return key })
	return err
}

// redactLogged redacts the texts and errors of a log entry, which may quote a request or a provider's answer.
func redactLogged(_ []string, attribute slog.Attr) slog.Attr {
	if _, isError := attribute.Value.Any().(error); isError || attribute.Value.Kind() == slog.KindString {
		return slog.String(attribute.Key, formats.Redact(attribute.Value.String()))
	}
	return attribute
}
