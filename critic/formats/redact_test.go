package formats

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

// random stands for a generated value. Tokens are assembled here so that no scanner mistakes them for real.
const random = "q8Zr41LmPx09TbWcY7dK3nVs5HgJ2fAe6UoI"

func TestRedact(t *testing.T) {
	pem := "-----BEGIN RSA PRIVATE" + " KEY-----"
	// In each case the secret stands between « and ».
	for _, marked := range []string{
		"use «sk-ant-api03-" + random + "» here",
		`"a\n«ghp_` + random + `»"`,
		"«AKIA" + "Q8ZR41LMPX09TBWC»",
		"«xoxb-" + "1234567890-" + random + "»",
		"«whsec_" + random + "+/=»",
		"«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + random + "»",
		"postgres://app:«hunter2»@db:5432/app",
		"postgres://app:«p@ss»@db/app",
		"https://«" + random + "»@example.org/repo.git",
		"curl -H 'Authorization: Bearer «abcdefgh»' x",
		`{"Authorization": "«Basic dXNlcjpwYXNz»"}`,
		"Authorization: Basic «dXNlcjpwYXNz»",
		"curl -s -u admin:«hunter2» x",
		"export DB_PASSWORD=«letmein» && make",
		`password = "«correct horse»"`,
		"password: «hunter2»",
		"CLIENT_SECRET=«opensesame» make",
		"«lacuna_" + "qzrlmpxtbwcydknvshgjfaeuoi»",
		`{\"client_secret\":\"«` + random + `»\"}`,
		"AWS_SECRET_ACCESS_KEY=«" + random + "/+x»",
		"x-api-key: «" + random + "»",
		"SERVICE_KEY=«" + random + "»",
		"deploy --token «" + random + "» --now",
		"https://example.org/?access_token=«" + random + "»&a=b",
		pem + "«\n" + random + "\n»-----END RSA PRIVATE KEY-----",
		pem + "«\n" + random + "»",
		"[…]«\n" + random + "\n»-----END RSA PRIVATE KEY-----",

		"task-runner-configuration-for-2026 and sk-learn-compatible-estimators",
		"npm_config_registry_override hf_hub_download_timeout_2",
		"token := lexer.Next(); password: string; if secret == other {",
		"password = os.Getenv(name); token = settings.ACCESS_TOKEN_NAME",
		"API_KEY=$API_KEY PASSWORD=${PASSWORD} make; token: ${{ secrets.TOKEN }}",
		`{"key": "shard-20260301abcdef", "max_tokens": 100000000, "password": ""}`,
		"git@example.org:a/b.git http://localhost:8080/a@b docker run -u 1000:1000 x",
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8 the bearer of bad news",
		"--- PASS: TestToken1234567890 (0.01s)\nOLDPWD=/home/dev",
		"go test ./internal/token ./key2026abcdef -run TestPassword",
	} {
		before, rest, isSecret := strings.Cut(marked, "«")
		secret, after, _ := strings.Cut(rest, "»")
		text, want := before+secret+after, before
		if isSecret {
			want += redacted + after
		}
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q)\n got %q\nwant %q", text, got, want)
		} else if again := Redact(got); again != got {
			t.Errorf("Redact(%q) = %q", got, again)
		}
	}
}

// Wherever a secret falls, also across the cut in long output, no part of it is kept.
func TestNoPartOfASecretSurvives(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		padding := func(size int) string {
			return strings.Repeat([]string{"x ", "x\n", "x,"}[rng.IntN(3)], size/2+rng.IntN(40))
		}
		secret := "ghp_" + random
		text, _ := json.Marshal(padding(commandBudget.head-80) + secret + " " + padding(9000) + secret + " " + padding(commandBudget.tail-80))
		record := mustRead(t, Input{Data: []byte(`{"goal": ` + string(text) + `, "notes": ` + string(text) + `, "stages": [{"messages": [
			{"role": "assistant", "tool_calls": [{"id": "1", "name": "write", "arguments": {"content": ` + string(text) + `}}]}],
			"ran": [{"command": "env", "output": ` + string(text) + `}]}]}`)})
		if kept := outline(record); strings.Contains(kept, random[:4]) || strings.Contains(kept, random[len(random)-4:]) {
			t.Fatalf("part of the secret was kept in %.200q", kept)
		}
		if input := record.Stages[0].Events[0].Call.Input; !json.Valid([]byte(input)) {
			t.Fatalf("input is no longer JSON: %.200q", input)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("password='a' Bearer x://a:b@c -----END PRIVATE KEY curl -u a:b eyJ")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Redact(text + "\n; ghp_" + random); strings.Contains(got, random) && !strings.Contains(text, random) {
			t.Errorf("the token survived after %q: %q", text, got)
		}
	})
}
