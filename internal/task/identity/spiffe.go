package identity

import (
	"cmp"
	"context"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/spiffe/go-spiffe/v2/spiffeid"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

const leastRSABits = 2048

// jwtSVID verifies a token that a SPIFFE agent or its helper keeps in a file.
// It does not use go-spiffe's jwtsvid, whose clock tolerance is fixed and which
// needs a key id that a bare PEM key lacks.
type jwtSVID struct {
	File      string          `config:"svid_file"`
	Audience  string          `config:"audience"`
	Issuer    string          `config:"issuer"`
	Tolerance *int            `config:"clock_tolerance_s"`
	PEM       string          `config:"public_key_pem"`
	PEMFile   string          `config:"public_key_file"`
	JWKS      json.RawMessage `config:"jwks"`
	JWKSFile  string          `config:"jwks_file"`
}

func (p *jwtSVID) check(c *checker, id manifest.Identity) {
	c.require("svid_file", p.File)
	c.require("audience", cmp.Or(id.Auth.Audience, p.Audience))
	c.between("clock_tolerance_s", p.Tolerance, 0, 300)
	if given(p.PEM, p.PEMFile, string(p.JWKS), p.JWKSFile) != 1 {
		c.add("auth.provider_config", "needs exactly one of public_key_pem, public_key_file, jwks and jwks_file")
	}
	if _, err := pemKeys(p.PEM); p.PEM != "" && err != nil {
		c.add(inConfig+"public_key_pem", "%s", err)
	}
	if _, err := bundleKeys(string(p.JWKS)); p.JWKS != nil && err != nil {
		c.add(inConfig+"jwks", "%s", err)
	}
	if id.Trust.Level == "untrusted" {
		c.add("trust.level", "a verified workload cannot be untrusted")
	}
}

func (p *jwtSVID) fetch(ctx context.Context, r *request) (grant, error) {
	token, err := r.secret(ctx, manifest.ValueFrom{File: p.File})
	if err != nil {
		return grant{}, err
	}
	keys, err := p.keys(r.Sources)
	if err != nil { // not wrapped, so that auth.required never excuses missing keys
		return grant{}, fault.New(fault.IdentityFailed, "no keys to verify the SVID with: %s", err.Error()).
			Then("correct public_key_file or jwks_file")
	}
	audience := cmp.Or(r.id.Auth.Audience, p.Audience)
	claims, named, err := p.verify(token, audience, keys)
	if declared := r.id.Subject.Principal; err == nil && strings.HasPrefix(declared, "spiffe://") &&
		declared != claims.Subject {
		err = fmt.Errorf("it names %s, and the manifest names %s", claims.Subject, declared)
	}
	if err != nil {
		return grant{}, fault.New(fault.IdentityFailed, "the SVID in %s is refused: %w", p.File, err).
			Then("fetch a new SVID for the audience %s", audience)
	}
	described := Credential{Kind: "jwt-svid", Audience: audience, ExpiresAt: expiry(claims.Expiry.Time())}
	granted := grant{
		principal:   claims.Subject,
		issuer:      claims.Issuer,
		credentials: map[string]credential{"jwt_svid": {Credential: described, Value: token}},
	}
	if named.Actor != nil {
		granted.chain = named.hops("jwt-svid")
	}
	return granted, nil
}

func (p *jwtSVID) verify(token, audience string, keys []jose.JSONWebKey) (claims jwt.Claims, named party, err error) {
	parsed, err := jwt.ParseSigned(token, jwtAlgorithms)
	if err != nil {
		return claims, named, errors.New("it is not a JWT signed with RSA or ECDSA")
	}
	header := parsed.Headers[0]
	if kind, ok := header.ExtraHeaders[jose.HeaderType]; ok && kind != "JWT" && kind != "JOSE" {
		return claims, named, errors.New("its typ is neither JWT nor JOSE")
	}
	if !slices.ContainsFunc(keys, func(key jose.JSONWebKey) bool {
		return (key.KeyID == "" || header.KeyID == "" || key.KeyID == header.KeyID) &&
			parsed.Claims(key.Key, &claims, &named) == nil
	}) {
		return claims, named, errors.New("no trusted key signed it")
	}
	if _, err := spiffeid.FromString(claims.Subject); err != nil {
		return claims, named, fmt.Errorf("its subject is no SPIFFE ID: %w", err)
	}
	if claims.Expiry == nil {
		return claims, named, errors.New("it never expires")
	}
	tolerance := time.Duration(*cmp.Or(p.Tolerance, new(30))) * time.Second
	return claims, named, claims.ValidateWithLeeway(
		jwt.Expected{Issuer: p.Issuer, AnyAudience: jwt.Audience{audience}},
		tolerance,
	)
}

func (p *jwtSVID) keys(s Sources) ([]jose.JSONWebKey, error) {
	text, parse := p.PEM, pemKeys
	if p.JWKS != nil || p.JWKSFile != "" {
		text, parse = string(p.JWKS), bundleKeys
	}
	if name := cmp.Or(p.PEMFile, p.JWKSFile); name != "" {
		var err error
		if text, err = s.file(name); err != nil {
			return nil, err
		}
	}
	return parse(text)
}

func pemKeys(text string) ([]jose.JSONWebKey, error) {
	block, _ := pem.Decode([]byte(text))
	if block == nil || block.Type != "PUBLIC KEY" {
		return nil, errors.New("expected a PEM block of type PUBLIC KEY")
	}
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return nil, err
	}
	return usable([]jose.JSONWebKey{{Key: key}})
}

func bundleKeys(text string) ([]jose.JSONWebKey, error) {
	var set jose.JSONWebKeySet
	if json.Unmarshal([]byte(text), &set) != nil {
		return nil, errors.New("expected a JSON Web Key Set")
	}
	return usable(set.Keys)
}

// usable leaves out a bundle's X.509 authorities, and whatever is private or weak.
func usable(keys []jose.JSONWebKey) ([]jose.JSONWebKey, error) {
	keys = slices.DeleteFunc(keys, func(key jose.JSONWebKey) bool {
		public, isRSA := key.Key.(*rsa.PublicKey)
		return !key.IsPublic() || isRSA && public.N.BitLen() < leastRSABits ||
			!slices.Contains([]string{"", "sig", "jwt-svid"}, key.Use)
	})
	if len(keys) == 0 {
		return nil, fmt.Errorf("expected a public signing key: ECDSA, or RSA of %d bits or more", leastRSABits)
	}
	return keys, nil
}
