// Package cloud pays for an agent's requests from an account at AWS, Google Cloud
// or Azure. It finds the account as the vendor's CLI would, and gives the broker
// the means to authorize requests to a model, and no others.
//
// It never asks an instance's metadata service for a credential.
package cloud

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// noMetadata ends each message about a missing credential.
const noMetadata = "landrail does not take credentials from an instance's metadata service"

// label is a region, a location or a resource, which becomes part of a host's name.
var label = lazyregexp.New(`^[a-zA-Z0-9]+(-+[a-zA-Z0-9]+)*$`)

// A Service is one cloud's way to serve models.
type Service struct {
	// CLIs lists the adapters that can use it.
	CLIs []string
	// Secrets names the variables that may hold its credentials.
	Secrets []string
	// Selected reports whether the CLI by itself would use it.
	Selected func(Setup) bool
	// Find returns the account, or says what is missing.
	Find func(Setup) (*Account, error)

	settings []string // the other variables that it reads
}

// Variables names what the service reads from the environment.
func (s Service) Variables() []string {
	folders := []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"}
	return slices.Concat(s.Secrets, s.settings, folders, claudeModelVariables, []string{"ANTHROPIC_CUSTOM_HEADERS"})
}

// An Account is where one profile's requests go, and what pays for them. Finding it
// starts no program and opens no connection; its credential is fetched at the first request.
type Account struct {
	// Endpoint is the base URL of the models.
	Endpoint string
	// Env holds the NAME=value pairs that tell the CLI its region, project and models. None is a secret.
	Env []string
	// Model is the one that the user's settings name beside the account, or "".
	Model string

	paths      *regexp.Regexp                           // of the requests to a model, below Endpoint
	parameters []string                                 // the only ones that their query may have
	looksUp    func(path string, query url.Values) bool // if set, permits a GET that only describes models
	headers    http.Header                              // the user's own, for each request
	authorize  egress.Authorizer
}

// Permits reports whether a request is one to a model, or asks what the models are called.
func (a *Account) Permits(method, path string, query url.Values) bool {
	if method == http.MethodGet && a.looksUp != nil {
		return a.looksUp(path, query)
	}
	for name := range query {
		if !slices.Contains(a.parameters, name) {
			return false
		}
	}
	return method == http.MethodPost && a.paths.MatchString(path)
}

// Authorize adds the account's credential to r, and renews it first if it is about to expire.
func (a *Account) Authorize(r *http.Request, body []byte) (secrets []string, err error) {
	for name := range r.Header {
		// These choose another operation, project or identity.
		if strings.HasPrefix(name, "X-Amz-") || strings.HasPrefix(name, "X-Goog-") && name != "X-Goog-Api-Client" {
			r.Header.Del(name)
		}
	}
	for name, values := range a.headers {
		r.Header[name] = values
		if name == "Authorization" || redact.NamesSecret(strings.ToUpper(strings.ReplaceAll(name, "-", "_"))) {
			secrets = append(secrets, values...)
		}
	}
	used, err := a.authorize(r, body)
	return append(secrets, used...), err
}

// inHeader authorizes with a secret that does not change. An empty one adds nothing.
func inHeader(name, prefix, secret string) egress.Authorizer {
	return func(r *http.Request, _ []byte) ([]string, error) {
		if secret != "" {
			r.Header.Set(name, prefix+secret)
		}
		return []string{secret}, nil
	}
}

// withBearer authorizes with a token that is renewed.
func withBearer(fetch source[string]) egress.Authorizer {
	tokens := renewing(fetch)
	return func(r *http.Request, _ []byte) ([]string, error) {
		token, err := tokens(r.Context())
		if err != nil {
			return nil, err
		}
		r.Header.Set("Authorization", "Bearer "+token)
		return []string{token}, nil
	}
}

func checkLabel(variable, value string) error {
	if label().MatchString(value) {
		return nil
	}
	return fault.New(fault.InvalidConfig, "%s is %.60q, but may have only letters, digits and hyphens", variable, value).
		Then("correct %s", variable)
}
