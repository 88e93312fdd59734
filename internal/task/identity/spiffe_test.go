package identity

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"maps"
	"math/big"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/spiffe/go-spiffe/v2/bundle/spiffebundle"
	"github.com/spiffe/go-spiffe/v2/spiffeid"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

func TestJWTSVID(t *testing.T) {
	const workload = "spiffe://corp.test/deploy"
	key, s, now := newKey(), machine(t), time.Now().Unix()
	svid := func(changes object) string {
		claims := object{"sub": workload, "iss": "spiffe://corp.test", "aud": []string{"api"}, "exp": now + 600}
		maps.Copy(claims, changes)
		token := mint(key, claims)
		write(t, s, "svid", token+"\r\n")
		return token
	}
	trusting := func(keys string) manifest.Identity {
		return declare(`{"provider": "spiffe-jwt-svid", "subject": {"principal": %q},
			"auth": {"audience": "api", "provider_config": {"svid_file": "svid", "issuer": "spiffe://corp.test", "clock_tolerance_s": 200, %s}}}`, workload, keys)
	}
	inline := func(public any) manifest.Identity {
		return trusting(`"jwks": ` + string(must(json.Marshal(object{"keys": []any{public}}))))
	}
	bundle := spiffebundle.New(spiffeid.RequireTrustDomainFromString("corp.test"))
	equal(t, bundle.AddJWTAuthority("k1", key.Public()), nil)
	write(t, s, "bundle", "\ufeff"+string(must(bundle.Marshal())))
	public := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))}))
	write(t, s, "key.pem", public)

	id, token := trusting(`"jwks_file": "bundle"`), svid(object{"exp": now - 100})
	for _, each := range []manifest.Identity{
		id, trusting(`"public_key_file": "key.pem"`), trusting(`"public_key_pem": ` + string(must(json.Marshal(public)))), inline(jose.JSONWebKey{Key: key.Public()}),
	} {
		resolved := resolve(t, each, s)
		equal(t, held(resolved, "jwt_svid"), token)
		equal(t, resolved.Summary().Subject.Asserted, workload)
	}
	refuse(t, inline(jose.JSONWebKey{Key: newKey().Public(), KeyID: "k1"}), s, fault.IdentityFailed, "no trusted key")
	for _, unfit := range []jose.JSONWebKey{{Key: key}, {Key: key.Public(), Use: "x509-svid"}, {Key: &rsa.PublicKey{N: new(big.Int).Lsh(big.NewInt(1), 1023), E: 65537}}} {
		refuse(t, inline(unfit), s, fault.InvalidInput, "public signing key")
	}
	optional := trusting(`"jwks_file": "absent"`)
	optional.Auth.Required = false
	refuse(t, optional, s, fault.IdentityFailed, "no keys")

	for words, changes := range map[string]object{
		"expired": {"exp": now - 300}, "never expires": {"exp": nil}, "not valid yet": {"nbf": now + 500}, "audience": {"aud": "other"},
		"issuer": {"iss": "spiffe://other.test"}, "no SPIFFE ID": {"sub": "deploy"}, "the manifest names": {"sub": workload + "2"},
	} {
		svid(changes)
		refuse(t, id, s, fault.IdentityFailed, words)
	}
	write(t, s, "svid", "eyJhbGciOiJub25lIn0.e30.") // alg: none
	refuse(t, id, s, fault.IdentityFailed, "not a JWT signed")

	id.Auth.Mode = "delegated"
	svid(object{"act": object{"sub": "spiffe://corp.test/ci"}})
	equal(t, len(resolve(t, id, s).Summary().Chain), 2)
	svid(nil)
	refuse(t, id, s, fault.DelegationInvalid, "no grant")
	id.Auth.DelegationPolicy = &manifest.DelegationPolicy{RequireGrantPerHop: false}
	equal(t, resolve(t, id, s).Summary().Chain, []Hop{{"subject", workload, "declared", false}})
}
