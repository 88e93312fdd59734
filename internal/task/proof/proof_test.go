package proof

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func document(text string) *manifest.Manifest {
	return &manifest.Manifest{Canonical: []byte(text), Digest: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text)))}
}

var ours, another = document(`{"version":"0.2"}`), document(`{"version":"0.1"}`)

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func public(key crypto.Signer) string {
	return encode("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(key.Public())))
}

func signature(key crypto.Signer, m *manifest.Manifest) string {
	hash := crypto.SHA256
	if _, pure := key.(ed25519.PrivateKey); pure {
		hash = 0
	}
	return base64.StdEncoding.EncodeToString(must(crypto.SignMessage(key, rand.Reader, m.Canonical, hash)))
}

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// expect verifies value under p, which does not set verify.required. A refusal must mention want.
func expect(t *testing.T, want string, p manifest.Proof, value string, pins ...config.Proofs) Summary {
	t.Helper()
	p.Proof = &manifest.ProofSource{ValueFrom: manifest.ValueFrom{Env: "PROOF"}}
	in := Inputs{Value: func(_ context.Context, from manifest.ValueFrom, _ ...string) (string, error) {
		if from.Literal != "" {
			return from.Literal, nil
		}
		return value, nil
	}}
	if len(pins) > 0 {
		in.Pinned = pins[0]
	}
	summary, err := Verify(t.Context(), ours, manifest.Task{Proof: &p}, in)
	switch {
	case want == "" && (err != nil || !summary.Verified):
		t.Errorf("refused: %v", err)
	case want != "" && (err == nil || summary.Verified || fault.From(err).Code != fault.AuthorizationProofFailed || !strings.Contains(err.Error(), want)):
		t.Errorf("got %v, want a refusal with %q", err, want)
	}
	return summary
}

type claims = map[string]any

func token(algorithm jose.SignatureAlgorithm, key any, changes claims) string {
	all := claims{"iss": "issuer", "aud": []string{"a", "b"}, "sub": "ada", "groups": []string{"ops"}, "manifest_digest": ours.Digest, "exp": time.Now().Unix() + 60}
	maps.Copy(all, changes)
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil))
	return must(must(signer.Sign(must(json.Marshal(all)))).CompactSerialize())
}

func TestJWT(t *testing.T) {
	key, rsaKey := newKey(), must(rsa.GenerateKey(rand.Reader, 2048))
	p := manifest.Proof{Method: "jwt", PublicKey: public(key), Issuer: "issuer", Audience: "b", Claims: manifest.Object{"subject": []byte(`"ada"`), "groups": []byte(`"ops"`)}}
	good := token(jose.ES256, key, nil)
	if summary := expect(t, "", p, good); summary.Claims["groups"] != nil || string(summary.Claims["sub"]) != `"ada"` {
		t.Errorf("the audited claims are %s", summary.Claims)
	}
	expect(t, "", p, "\ufeff"+token(jose.ES256, key, claims{"manifest_digest": ours.Digest[len("sha256:"):]})+"\r\n")
	for want, changes := range map[string]claims{
		"manifest_digest": {"manifest_digest": another.Digest}, "not this manifest": {"manifest_digest": nil}, "(iss)": {"iss": "other"}, "(aud)": {"aud": "a"},
		"(exp)": {"exp": time.Now().Unix() - 120}, "(nbf)": {"nbf": time.Now().Unix() + 120}, `"subject"`: {"sub": "eve"}, `"groups"`: {"groups": nil}, "malformed": {"exp": "never"},
	} {
		expect(t, want, p, token(jose.ES256, key, changes))
	}
	expect(t, "no trusted key", p, token(jose.ES256, newKey(), nil))
	expect(t, "not a JWT", p, token(jose.HS256, []byte(p.PublicKey), nil))
	expect(t, "not a JWT", p, base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`))+"."+strings.Split(good, ".")[1]+".")
	p.PublicKey = public(rsaKey)
	expect(t, "", p, token(jose.RS256, rsaKey, nil))
	p.PublicKey = encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
	expect(t, "must hold a PUBLIC KEY", p, good)
}

func TestJWKS(t *testing.T) {
	key, encrypting := newKey(), newKey()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusFound)
			return
		}
		_ = json.NewEncoder(w).Encode(claims{"keys": []any{
			claims{"kty": "future"}, jose.JSONWebKey{Key: key.Public(), KeyID: "one"}, jose.JSONWebKey{Key: encrypting.Public(), Use: "enc"},
		}})
	}))
	defer server.Close()
	p := manifest.Proof{Method: "jwt", JWKSURI: server.URL}
	expect(t, "", p, token(jose.ES256, jose.JSONWebKey{Key: key, KeyID: "one"}, nil))
	expect(t, "no trusted key", p, token(jose.ES256, jose.JSONWebKey{Key: key, KeyID: "two"}, nil))
	expect(t, "no trusted key", p, token(jose.ES256, encrypting, nil))
	p.JWKSURI += "/moved"
	expect(t, "status 302", p, token(jose.ES256, key, nil))
}

func TestDetachedSignature(t *testing.T) {
	for _, key := range []crypto.Signer{newKey(), must(rsa.GenerateKey(rand.Reader, 2048)), ed25519.NewKeyFromSeed(make([]byte, 32))} {
		p := manifest.Proof{Method: "detached-signature", PublicKey: public(key)}
		expect(t, "", p, signature(key, ours))
		expect(t, "not the trusted key's", p, signature(key, another))
		expect(t, "not the trusted key's", p, signature(newKey(), ours))
	}
	weak := must(rsa.GenerateKey(rand.Reader, 1024))
	expect(t, "needs 2048", manifest.Proof{Method: "detached-signature", PublicKey: public(weak)}, signature(weak, ours))
}

func TestSignatureBySSHKeygen(t *testing.T) {
	keygen, key := testenv.Program(t, "ssh-keygen"), filepath.Join(t.TempDir(), "key")
	run := func(input []byte, args ...string) string {
		command := exec.Command(keygen, args...)
		command.Env, command.Stdin = testenv.Env(t), strings.NewReader(string(input))
		return string(must(command.Output()))
	}
	run(nil, "-t", "ed25519", "-N", "", "-f", key)
	signed := func(m *manifest.Manifest, namespace string) string {
		return run(m.Canonical, "-Y", "sign", "-f", key, "-n", namespace)
	}
	p := manifest.Proof{Method: "detached-signature", AllowedSigners: file(t, "agentcli "+string(must(os.ReadFile(key+".pub"))))}
	good := signed(ours, "agentcli")
	expect(t, "", p, strings.ReplaceAll(good, "\n", "\r\n"))
	expect(t, "signature", p, signed(another, "agentcli"))
	expect(t, "another purpose", p, signed(ours, "git"))
	expect(t, "allowed signer", p, good, config.Proofs{AllowedSigners: file(t, "")})
	p.Principal = "bob"
	expect(t, "allowed signer", p, good)
}

type holder struct {
	key  *ecdsa.PrivateKey
	cert *x509.Certificate
}

func issue(parent *holder, name string, authority bool, life time.Duration) *holder {
	h := &holder{newKey(), &x509.Certificate{
		Subject: pkix.Name{CommonName: name, Organization: []string{"Acme"}}, DNSNames: []string{name + ".example"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(life), IsCA: authority, BasicConstraintsValid: true,
	}}
	if parent == nil {
		parent = h
	}
	h.cert = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, h.cert, parent.cert, h.key.Public(), parent.key))))
	return h
}

func (h *holder) pem() string { return encode("CERTIFICATE", h.cert.Raw) }

func (h *holder) proof(m *manifest.Manifest) string {
	return string(must(json.Marshal(claims{"certificate": h.pem(), "signature": signature(h.key, m)})))
}

func TestCertificate(t *testing.T) {
	ca, old := issue(nil, "ca", true, time.Hour), issue(nil, "ca", true, -time.Minute)
	leaf := issue(ca, "ada", false, time.Hour)
	p := manifest.Proof{Method: "certificate", CACertificate: ca.pem()}
	expect(t, "", p, leaf.proof(ours))
	expect(t, "", manifest.Proof{Method: "certificate", CACertificateFrom: &manifest.ValueFrom{Literal: ca.pem()}}, leaf.proof(ours))
	expect(t, "not the trusted key's", p, leaf.proof(another))
	expect(t, "expired", p, issue(ca, "ada", false, -time.Minute).proof(ours))
	expect(t, "unknown authority", p, issue(old, "ada", false, time.Hour).proof(ours))
	expect(t, "no authority itself", p, ca.proof(ours))
	expect(t, "no authority itself", manifest.Proof{Method: "certificate", CACertificate: leaf.pem()}, leaf.proof(ours))
	expect(t, "expired", manifest.Proof{Method: "certificate", CACertificate: old.pem()}, issue(old, "ada", false, time.Hour).proof(ours))
	for name, want := range map[string]string{"ADA": "", "cn=ada": "", "CN=ada,O=Acme": "", "DNS:ada.example": "", "ad": "subject is not", "ca": "subject is not"} {
		p.Claims = manifest.Object{"subject": must(json.Marshal(name)), "issuer": []byte(`"CN=ca"`)}
		expect(t, want, p, leaf.proof(ours))
	}
	p.Claims = manifest.Object{"role": []byte(`"admin"`)}
	expect(t, "cannot attest", p, leaf.proof(ours))
}

func TestMissingTrustMaterialIsAnError(t *testing.T) {
	for _, method := range []string{"jwt", "detached-signature", "certificate", "unknown"} {
		expect(t, "no trust material", manifest.Proof{Method: method}, "anything")
	}
}

func TestPinsReplaceTheManifestsTrustMaterial(t *testing.T) {
	owner, editor := newKey(), newKey()
	ownerCA, editorCA := issue(nil, "ca", true, time.Hour), issue(nil, "ca", true, time.Hour)
	pins := config.Proofs{PublicKey: file(t, "\ufeff"+public(owner)), CACertificate: file(t, ownerCA.pem())}
	for _, test := range []struct {
		p               manifest.Proof
		owners, editors string
	}{
		{manifest.Proof{Method: "jwt", PublicKey: public(editor)}, token(jose.ES256, owner, nil), token(jose.ES256, editor, nil)},
		{manifest.Proof{Method: "detached-signature", PublicKey: public(editor)}, signature(owner, ours), signature(editor, ours)},
		{manifest.Proof{Method: "certificate", PublicKey: editorCA.pem()}, issue(ownerCA, "a", false, time.Hour).proof(ours), issue(editorCA, "a", false, time.Hour).proof(ours)},
	} {
		expect(t, "", test.p, test.editors)
		expect(t, "proof of task", test.p, test.editors, pins)
		expect(t, "", test.p, test.owners, pins)
		if test.p.Method != "detached-signature" {
			expect(t, "has none for the method", test.p, test.editors, config.Proofs{AllowedSigners: file(t, "")})
		}
	}
	pins.Audience, pins.Required = "elsewhere", true
	expect(t, "(aud)", manifest.Proof{Method: "jwt", Audience: "a"}, token(jose.ES256, owner, nil), pins)
	expect(t, "proofs.required", manifest.Proof{Method: "none"}, "", pins)
}
