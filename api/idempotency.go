package api

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5/middleware"

	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	// answerKept is how long a key gives its first answer again.
	answerKept = 24 * time.Hour
	// keyLease is how long a key stays taken after the replica answering it has died.
	keyLease = 10 * time.Second
)

// idempotent answers a repeat of a successful request with the first answer. A
// request that failed changed nothing, so its key is free again.
func (s *Server) idempotent(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The IETF draft quotes the key, and most clients do not.
		key := strings.Trim(r.Header.Get("Idempotency-Key"), `"`)
		if key == "" {
			next.ServeHTTP(w, r)
		} else if err := s.once(w, r, key, next); err != nil {
			s.WriteError(w, r, err)
		}
	})
}

func (s *Server) once(w http.ResponseWriter, r *http.Request, key string, next http.Handler) error {
	if len(key) > 255 {
		return problemf(http.StatusBadRequest, "Idempotency-Key is over 255 bytes")
	}
	// An answer can hold a new token, so it is sealed with the caller's, which the store does not have.
	id, asked := hex.EncodeToString(derive("id", r, key)), fingerprint(r)
	block, err := aes.NewCipher(derive("seal", r, key))
	if err != nil {
		return err
	}
	seal, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return err
	}
	earlier, err := s.store.Reserve(r.Context(), id, asked, store.Now().Add(keyLease))
	if err != nil {
		return err
	} else if earlier != nil {
		return replay(w, earlier, asked, seal)
	}

	ctx := context.WithoutCancel(r.Context())
	stop := s.holdKey(ctx, id)
	defer stop()
	var answer bytes.Buffer
	recorder := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
	// The answer is held back until it is stored, so that a repeat can never come too soon for it.
	recorder.Discard()
	recorder.Tee(&answer)
	next.ServeHTTP(recorder, r)
	stop()

	sealed, until := []byte(nil), time.Unix(0, 0)
	if recorder.Status()/100 == 2 {
		plain := append(binary.BigEndian.AppendUint16(nil, uint16(recorder.Status())), answer.Bytes()...)
		sealed, until = seal.Seal(nil, nil, plain, nil), store.Now().Add(answerKept)
	}
	if err := s.store.Hold(ctx, id, sealed, until); err != nil {
		s.config.Logger.Warn("could not keep an answer for its Idempotency-Key", "error", err)
	}
	w.WriteHeader(recorder.Status())
	_, _ = answer.WriteTo(w)
	return nil
}

// holdKey renews a key's lease while a request waits.
func (s *Server) holdKey(ctx context.Context, id string) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(keyLease / 3):
				// If this fails, the key frees early and a repeat runs again, as it would with no key.
				_ = s.store.Hold(ctx, id, nil, store.Now().Add(keyLease))
			}
		}
	}()
	return stop
}

func replay(w http.ResponseWriter, earlier *store.Reservation, asked string, seal cipher.AEAD) error {
	if earlier.Request != asked {
		return problemf(http.StatusUnprocessableEntity, "this Idempotency-Key was used for a different request")
	}
	if len(earlier.Answer) == 0 {
		problem := problemf(http.StatusConflict, "the first request with this Idempotency-Key is still being answered")
		problem.retry = true
		return problem
	}
	plain, err := seal.Open(nil, nil, earlier.Answer, nil)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Idempotent-Replayed", "true")
	w.WriteHeader(int(binary.BigEndian.Uint16(plain)))
	_, _ = w.Write(plain[2:])
	return nil
}

func derive(purpose string, r *http.Request, key string) []byte {
	sum := sha256.Sum256([]byte(purpose + "\n" + bearer(r) + "\n" + key))
	return sum[:]
}

// fingerprint identifies what a request asks for. A retry may wait for another
// time and pick another multipart boundary.
func fingerprint(r *http.Request) string {
	query, data := r.URL.Query(), r.Body.(*body).data
	query.Del("wait")
	if boundary := boundaryOf(r); boundary != "" {
		data = bytes.ReplaceAll(data, []byte("--"+boundary), nil)
	}
	hash := sha256.New()
	hash.Write([]byte(r.URL.EscapedPath() + "?" + query.Encode() + "\n"))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil))
}
