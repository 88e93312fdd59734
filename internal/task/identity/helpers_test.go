package identity

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/task/manifest"
)

// planted is part of every secret in these tests.
const planted = "PLANTED"

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// declare reads an identity whose auth is required unless it says otherwise.
func declare(format string, args ...any) manifest.Identity {
	id := manifest.Identity{Auth: manifest.Auth{Required: true}}
	if err := decodeStrictly(fmt.Appendf(nil, format, args...), &id); err != nil {
		panic(err)
	}
	return id
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func unvisited(t *testing.T) string {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("unexpected request: %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusTeapot)
	})
}

// machine overrides every default endpoint, so that no test can leave loopback.
func machine(t *testing.T, env ...string) Sources {
	t.Helper()
	trap := unvisited(t)
	return Sources{Run: proc.Run, Dir: t.TempDir(), Host: proc.Env{
		"PATH=/usr/bin:/bin", "HTTP_PROXY=" + trap, "HTTPS_PROXY=" + trap, "AWS_ENDPOINT_URL=" + trap, "AZURE_AUTHORITY_HOST=" + trap,
		"AZURE_POD_IDENTITY_AUTHORITY_HOST=" + trap, "GCE_METADATA_HOST=" + strings.TrimPrefix(trap, "http://"),
	}.With(env...)}
}

func write(t *testing.T, s Sources, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(s.Dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, "%s", must(json.Marshal(body)))
}

// resolve also requires that the summary holds no credential.
func resolve(t *testing.T, id manifest.Identity, s Sources) *Resolved {
	t.Helper()
	resolved, err := Resolve(t.Context(), id, s)
	if err != nil {
		t.Fatal(err)
	}
	summary := string(must(json.Marshal(resolved.Summary())))
	for _, secret := range append(resolved.Secrets(), planted) {
		if strings.Contains(summary, secret) {
			t.Errorf("the summary holds a secret: %s", summary)
		}
	}
	return resolved
}

func refuse(t *testing.T, id manifest.Identity, s Sources, code fault.Code, words string) {
	t.Helper()
	_, err := Resolve(t.Context(), id, s)
	refusal(t, err, code, words)
}

func refusal(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want %s", words)
	}
	why := fault.From(err)
	if why.Code != code || !strings.Contains(why.Message, words) || strings.Contains(why.Message+why.Next, planted) {
		t.Errorf("got %s: %s\nwant %s: %s, and no secret", why.Code, why.Message, code, words)
	}
}

// held returns a credential as a task would get it.
func held(r *Resolved, name string) string {
	binding := manifest.Binding{Source: "credentials." + name + ".value", Required: true, Target: manifest.BindingTarget{Kind: "stdin"}}
	return *must(r.Present(manifest.Presentation{Bindings: []manifest.Binding{binding}})).Stdin
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func mint(key *ecdsa.PrivateKey, claims object) string {
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: jose.JSONWebKey{Key: key, KeyID: "k1"}}, nil))
	return must(jwt.Signed(signer).Claims(claims).Serialize())
}

// verified returns a token's claims, or nil.
func verified(key *ecdsa.PrivateKey, token string) (claims object) {
	parsed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.ES256})
	if err != nil || parsed.Claims(key.Public(), &claims) != nil {
		return nil
	}
	return claims
}
