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
		} else if err := s.answerOnce(w, r, key, next); err != nil {
			s.WriteError(w, r, err)
		}
	})
}

func (s *Server) answerOnce(w http.ResponseWriter, r *http.Request, key string, next http.Handler) error {
	if len(key) > 255 {
		return problemf(http.StatusBadRequest, "Idempotency-Key is over 255 bytes")
	}
	// The answer is held back until it is stored, so that a repeat can never come too soon for it.
	var answer []byte
	earlier, err := s.Once(r.Context(), bearer(r)+"\n"+key, fingerprint(r), func() []byte {
		var body bytes.Buffer
		recorder := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		recorder.Discard()
		recorder.Tee(&body)
		next.ServeHTTP(recorder, r)
		answer = append(binary.BigEndian.AppendUint16(nil, uint16(recorder.Status())), body.Bytes()...)
		if recorder.Status()/100 != 2 {
			return nil
		}
		return answer
	})
	if err != nil {
		return err
	}
	if earlier != nil {
		answer = earlier
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Idempotent-Replayed", "true")
	}
	w.WriteHeader(int(binary.BigEndian.Uint16(answer)))
	_, _ = w.Write(answer[2:])
	return nil
}

// ErrKeyInUse is what Once returns while another call with the same key is running.
var ErrKeyInUse error = &Problem{
	Type: "about:blank", Title: "Conflict", Status: http.StatusConflict, retry: true,
	Detail: "the first request with this Idempotency-Key is still being answered",
}

// Once calls do and keeps its answer for a day, on every replica. If the key already has an answer, it returns that instead.
// A nil answer leaves the key free. An answer can hold a new token, so it is sealed with the key, which the store does not have.
func (s *Server) Once(ctx context.Context, key, asked string, do func() []byte) (earlier []byte, err error) {
	block, err := aes.NewCipher(derive("seal", key))
	if err != nil {
		return nil, err
	}
	seal, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	id := hex.EncodeToString(derive("id", key))
	switch taken, err := s.store.Reserve(ctx, id, asked, store.Now().Add(keyLease)); {
	case err != nil:
		return nil, err
	case taken == nil:
	case taken.Request != asked:
		return nil, problemf(http.StatusUnprocessableEntity, "this Idempotency-Key was used for a different request")
	case len(taken.Answer) == 0:
		return nil, ErrKeyInUse
	default:
		return seal.Open(nil, nil, taken.Answer, nil)
	}

	ctx = context.WithoutCancel(ctx)
	stop := s.holdKey(ctx, id)
	defer stop()
	sealed, until := []byte(nil), time.Unix(0, 0)
	if answer := do(); answer != nil {
		sealed, until = seal.Seal(nil, nil, answer, nil), store.Now().Add(answerKept)
	}
	stop()
	if err := s.store.Hold(ctx, id, sealed, until); err != nil {
		s.config.Logger.Warn("could not keep an answer for its Idempotency-Key", "error", err)
	}
	return nil, nil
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

func derive(purpose, key string) []byte {
	sum := sha256.Sum256([]byte(purpose + "\n" + key))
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
