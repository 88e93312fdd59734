package proof

import (
	"cmp"
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/httpclient"
	"github.com/landrail/landrail/internal/task/manifest"
)

const (
	jwksTimeout = 5 * time.Second
	clockSkew   = 30 * time.Second
)

var (
	algorithms = []jose.SignatureAlgorithm{jose.RS256, jose.ES256, jose.EdDSA}
	aliases    = map[string]string{"subject": "sub", "audience": "aud", "issuer": "iss"}
	// audited are the only claims that reach the journal, evidence and policies.
	audited = strings.Fields(
		`sub aud iss exp nbf org_id on_behalf_of_user_id delegation_grant_id run_id agent_id verification_ref
		verification_level verification_verified_at step_up_policy session_id request_id manifest_digest`,
	)
)

func jwtCheck(ctx context.Context, host proc.Env, m *manifest.Manifest, p manifest.Proof) (_ check, err error) {
	var keys []crypto.PublicKey
	if p.PublicKey != "" {
		key, err := parseKey(p.PublicKey)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return func(proof string, into *Summary) error {
		token, err := jwt.ParseSigned(proof, algorithms)
		if err != nil {
			return errors.New("it is not a JWT signed with RS256, ES256 or EdDSA")
		}
		if keys == nil {
			if keys, err = publishedKeys(ctx, host, p.JWKSURI, token.Headers[0]); err != nil {
				return fmt.Errorf("jwks_uri: %w", err)
			}
		}
		signer := slices.IndexFunc(keys, func(key crypto.PublicKey) bool { return token.Claims(key) == nil })
		if signer < 0 {
			return errors.New("no trusted key signed the token")
		}
		var (
			standard jwt.Claims
			claims   manifest.Object
		)
		if token.Claims(keys[signer], &standard, &claims) != nil {
			return errors.New("the token's claims are malformed")
		}
		if err := checkClaims(m, p, standard, claims); err != nil {
			return err
		}
		maps.DeleteFunc(claims, func(name string, _ json.RawMessage) bool { return !slices.Contains(audited, name) })
		into.Issuer = standard.Issuer
		into.Signer = keyID(keys[signer])
		into.Claims = claims
		return nil
	}, nil
}

// publishedKeys are those of a key set that may have signed a token with this header.
func publishedKeys(
	ctx context.Context,
	host proc.Env,
	address string,
	header jose.Header,
) (keys []crypto.PublicKey, err error) {
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := httpclient.JSON(ctx, host, address, nil, jwksTimeout, &set); err != nil {
		return nil, err
	}
	for _, raw := range set.Keys {
		var (
			key  jose.JSONWebKey
			uses struct {
				Operations []string `json:"key_ops"`
			}
		)
		// RFC 7517 has us pass over a key that we cannot read.
		if json.Unmarshal(raw, &key) == nil && json.Unmarshal(raw, &uses) == nil && key.IsPublic() &&
			checkStrength(key.Key) == nil &&
			cmp.Or(key.Use, "sig") == "sig" &&
			(uses.Operations == nil || slices.Contains(uses.Operations, "verify")) &&
			cmp.Or(key.Algorithm, header.Algorithm) == header.Algorithm &&
			cmp.Or(header.KeyID, key.KeyID) == key.KeyID {
			keys = append(keys, key.Key)
		}
	}
	return keys, nil
}

func checkClaims(m *manifest.Manifest, p manifest.Proof, standard jwt.Claims, claims manifest.Object) error {
	expected := jwt.Expected{Issuer: p.Issuer}
	if p.Audience != "" {
		expected.AnyAudience = jwt.Audience{p.Audience}
	}
	if err := standard.ValidateWithLeeway(expected, clockSkew); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "go-jose/go-jose/jwt: "))
	}
	var digest string
	if json.Unmarshal(claims["manifest_digest"], &digest) != nil ||
		"sha256:"+strings.TrimPrefix(digest, "sha256:") != m.Digest {
		return errors.New("the token's manifest_digest is not this manifest's")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Claims)) {
		if !holds(claims[cmp.Or(aliases[name], name)], p.Claims[name]) {
			return fmt.Errorf("the token's claim %q is not %s", name, p.Claims[name])
		}
	}
	return nil
}

// holds reports whether a claim is the wanted value, or a list that has it.
func holds(claim, wanted json.RawMessage) bool {
	var got, want any
	if json.Unmarshal(claim, &got) != nil || json.Unmarshal(wanted, &want) != nil {
		return false
	}
	members, _ := got.([]any)
	return slices.ContainsFunc(append(members, got), func(value any) bool { return reflect.DeepEqual(value, want) })
}
