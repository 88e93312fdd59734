package identity

import (
	"crypto/ecdsa"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

const clientSecret = planted + "+client/secret&="

// authorizationServer follows RFC 6749 (2.3.1, 3.2, 4.4, 5), RFC 8693 (2) and RFC 8707.
func authorizationServer(t *testing.T, key *ecdsa.PrivateKey, method string) string {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		fail := func(status int, code string) { reply(w, status, object{"error": code}) }
		if r.Method != http.MethodPost || r.ParseForm() != nil || r.URL.RawQuery != "" {
			fail(400, "invalid_request")
			return
		}
		form := r.PostForm
		client, secret, basic := r.BasicAuth()
		client, secret = must(url.QueryUnescape(client)), must(url.QueryUnescape(secret))
		if !basic {
			client, secret = form.Get("client_id"), form.Get("client_secret")
		}
		answer, subject := object{"token_type": "Bearer", "expires_in": 600, "scope": "read"}, any(client)
		switch grant := form.Get("grant_type"); {
		case basic && form.Has("client_secret"):
			fail(400, "invalid_request")
		case client != "deployer" || secret != clientSecret || basic != (method == secretInHeader):
			fail(401, "invalid_client")
		case form.Get("scope") != "read write":
			fail(400, "invalid_scope")
		case form.Get("audience") != "api" || form.Get("resource") != "urn:api":
			fail(400, "invalid_target")
		case grant == "urn:ietf:params:oauth:grant-type:token-exchange":
			claims := verified(key, form.Get("subject_token"))
			if form.Get("subject_token") == planted+"-opaque" {
				claims = object{"sub": "someone"}
			}
			if claims == nil || form.Get("subject_token_type") != "urn:ietf:params:oauth:token-type:access_token" {
				fail(400, "invalid_request")
				return
			}
			subject, answer["issued_token_type"] = claims["sub"], form.Get("subject_token_type")
			fallthrough
		case grant == "client_credentials":
			answer["access_token"] = mint(key, object{"sub": subject})
			reply(w, 200, answer)
		default:
			fail(400, "unsupported_grant_type")
		}
	})
}

func oauthClient(provider, endpoint, method string) manifest.Identity {
	return declare(`{"provider": %q, "auth": {"scopes": ["read", "write"], "audience": "api", "resource": "urn:api",
		"provider_config": {"token_endpoint": %q, "client_id": "deployer", "token_endpoint_auth_method": %q},
		"inputs": {"client_secret": {"value_from": {"env": "SECRET"}}}}}`, provider, endpoint, method)
}

func TestClientCredentials(t *testing.T) {
	for _, method := range []string{"", secretInHeader} {
		key := newKey()
		id := oauthClient("oidc-client-credentials", authorizationServer(t, key, method), method)
		resolved := resolve(t, id, machine(t, "SECRET="+clientSecret))
		token, described := held(resolved, accessToken), resolved.Summary().Credentials[accessToken]
		equal(t, verified(key, token), object{"sub": "deployer"})
		equal(t, described.Scopes, []string{"read"})
		equal(t, time.Until(described.ExpiresAt).Round(5*time.Minute), 10*time.Minute)
		equal(t, slices.Contains(resolved.Secrets(), clientSecret) && slices.Contains(resolved.Secrets(), token), true)

		id.Auth.Required = false // which excuses a missing secret, not a wrong one
		refuse(t, id, machine(t, "SECRET="+planted+"-wrong"), fault.TokenRequestFailed, "401: invalid_client")
	}
}

func TestTokenExchangeAndItsChain(t *testing.T) {
	key := newKey()
	endpoint := authorizationServer(t, key, "")
	chained := mint(key, object{"sub": "ada", "act": object{"sub": "second", "act": object{"sub": "first"}}})
	exchange := func(subject string, policy *manifest.DelegationPolicy) (manifest.Identity, Sources) {
		id := oauthClient("oidc-token-exchange", endpoint, "")
		id.Auth.ProviderConfig["subject_token_env"], id.Auth.DelegationPolicy = []byte(`"SUBJECT"`), policy
		return id, machine(t, "SECRET="+clientSecret, "SUBJECT="+subject)
	}
	id, s := exchange(chained, &manifest.DelegationPolicy{MaxDepth: 3, AllowedDelegators: []string{"ada", "first", "second"}, RequireGrantPerHop: true})
	resolved := resolve(t, id, s)
	equal(t, verified(key, held(resolved, accessToken)), object{"sub": "ada"})
	equal(t, resolved.Summary().Subject.Principal, "ada")
	equal(t, resolved.Summary().Chain, []Hop{{"subject", "ada", "token-exchange", true}, {"actor", "first", "act", true}, {"actor", "second", "act", true}})

	for words, c := range map[string]struct {
		subject string
		policy  *manifest.DelegationPolicy
	}{
		"max_depth is 2":       {chained, &manifest.DelegationPolicy{MaxDepth: 2}},
		`"first" is not among`: {chained, &manifest.DelegationPolicy{AllowedDelegators: []string{"ada", "second"}}},
		"names nobody":         {planted + "-opaque", &manifest.DelegationPolicy{AllowedDelegators: []string{"someone"}}},
		"twice":                {mint(key, object{"sub": "ada", "act": object{"sub": "a", "act": object{"sub": "a"}}}), nil},
		"cannot be read":       {mint(key, object{"sub": "ada", "act": "a"}), &manifest.DelegationPolicy{MaxDepth: 1}},
	} {
		id, s := exchange(c.subject, c.policy)
		refuse(t, id, s, fault.DelegationInvalid, words)
	}
	id, s = exchange(mint(newKey(), object{"sub": "ada"}), nil)
	refuse(t, id, s, fault.TokenRequestFailed, "invalid_request")
}

func TestBrokenServers(t *testing.T) {
	elsewhere := unvisited(t)
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		words   string
	}{
		"redirect": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		}, "never followed"},
		"echo": {func(w http.ResponseWriter, r *http.Request) {
			echo := "\x1b[2J" + strings.Repeat(".", 270) + r.PostFormValue("client_secret") + r.Header.Get("X-Amz-Security-Token")
			if r.Header.Get("X-Amz-Date") != "" {
				http.Error(w, "<E><Error><Message>"+echo[4:]+"</Message></Error></E>", http.StatusBadRequest)
				return
			}
			reply(w, 400, object{"error": "bad", "error_description": echo})
		}, "answered 400"},
		"page":  {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>"+planted) }, "no usable answer"},
		"empty": {func(w http.ResponseWriter, _ *http.Request) { reply(w, 200, object{}) }, "no usable answer"},
		"endless": {func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = fmt.Fprint(w, strings.Repeat(" ", 1<<16))
			}
		}, "no usable answer"},
	} {
		t.Run(name, func(t *testing.T) {
			endpoint := serve(t, c.handler)
			s := machine(t, append(awsKeys, "SECRET="+clientSecret)...)
			for _, id := range []manifest.Identity{oauthClient("oidc-client-credentials", endpoint, ""), role(endpoint), managed(endpoint, "urn:api")} {
				_, err := Resolve(t.Context(), id, s)
				refusal(t, err, fault.TokenRequestFailed, c.words)
				equal(t, strings.Contains(err.Error(), "\x1b") || strings.Contains(err.Error(), planted[:4]), false)
			}
		})
	}
}
