package identity

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

const (
	exchangeAudience  = "api://AzureADTokenExchange"
	assertionVariable = "AGENTCLI_ENTRA_CLIENT_ASSERTION"
)

type azureManaged struct {
	Resource string `config:"resource"`
	ClientID string `config:"client_id"`
	Endpoint string `config:"metadata_endpoint"`
}

func (p *azureManaged) check(c *checker, id manifest.Identity) {
	c.require("resource", cmp.Or(id.Auth.Resource, p.Resource))
	c.endpoint("metadata_endpoint", p.Endpoint)
}

func (p *azureManaged) fetch(ctx context.Context, r *request) (grant, error) {
	token, err := p.token(ctx, r, cmp.Or(r.id.Auth.Resource, p.Resource))
	return grant{principal: p.ClientID, credentials: map[string]credential{accessToken: token}}, err
}

func (p *azureManaged) token(ctx context.Context, r *request, resource string) (credential, error) {
	query := url.Values{"api-version": {"2018-02-01"}, "resource": {resource}}
	setGiven(query, "client_id", p.ClientID)
	token, err := r.metadata(ctx, metadataCall{
		base:   cmp.Or(p.Endpoint, r.Host.Get("AZURE_POD_IDENTITY_AUTHORITY_HOST"), "http://169.254.169.254"),
		path:   "/metadata/identity/oauth2/token",
		query:  query,
		header: http.Header{"Metadata": {"true"}},
	})
	token.Audience = resource
	return token, err
}

// entraAgent takes Entra's two steps: the blueprint gets an exchange token for
// one of its agents, and the agent spends that as its own assertion.
type entraAgent struct {
	Tenant    string   `config:"tenant_id"`
	Blueprint string   `config:"blueprint_app_id"`
	Agent     string   `config:"agent_identity_id"`
	Authority string   `config:"authority"`
	Scopes    []string `config:"scopes"`
	Assertion *input   `config:"client_assertion" input:"client_assertion"`
	User      *input   `input:"user_assertion"`
	ManagedID string   `config:"managed_identity_client_id"`
	Metadata  string   `config:"metadata_endpoint"`
}

func (p *entraAgent) check(c *checker, id manifest.Identity) {
	c.require("tenant_id", p.Tenant)
	c.matches("tenant_id", p.Tenant, segment(), "a tenant's id or domain")
	c.require("blueprint_app_id", p.Blueprint)
	c.require("agent_identity_id", p.Agent)
	c.endpoint("authority", p.Authority)
	c.endpoint("metadata_endpoint", p.Metadata)
	if forUser := id.Auth.Mode == "on-behalf-of"; forUser != (p.User != nil) {
		c.add(inInputs+"user_assertion", "goes with auth.mode on-behalf-of; give both or neither")
	}
}

func (p *entraAgent) runnable(id manifest.Identity) error {
	if len(scopes(p.Scopes, id)) == 0 {
		return fault.New(fault.InvalidInput, "identity %s: Entra issues no token without a scope", id.Ref).
			Then("set auth.scopes, such as https://graph.microsoft.com/.default")
	}
	return nil
}

func (p *entraAgent) fetch(ctx context.Context, r *request) (grant, error) {
	host := strings.TrimSuffix(cmp.Or(r.Host.Get("AZURE_AUTHORITY_HOST"), "https://login.microsoftonline.com"), "/")
	authority := strings.TrimSuffix(cmp.Or(p.Authority, host+"/"+p.Tenant), "/")
	post := func(client, assertion string, scopes []string, form url.Values) (credential, error) {
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", assertion)
		return r.token(
			ctx,
			clientcredentials.Config{
				TokenURL:       authority + "/oauth2/v2.0/token",
				ClientID:       client,
				Scopes:         scopes,
				EndpointParams: form,
			},
		)
	}

	form, chain := url.Values{}, []Hop(nil)
	if p.User != nil {
		user, err := r.secret(ctx, p.User.from)
		if err != nil {
			return grant{}, err
		}
		form = url.Values{
			"grant_type":          {"urn:ietf:params:oauth:grant-type:jwt-bearer"},
			"assertion":           {user},
			"requested_token_use": {"on_behalf_of"},
		}
		named, err := partyOf(user)
		if err != nil {
			return grant{}, err
		}
		chain = named.hops("on-behalf-of")
	}
	assertion, err := p.assertion(ctx, r)
	if err != nil {
		return grant{}, err
	}
	exchange, err := post(
		p.Blueprint,
		assertion,
		[]string{exchangeAudience + "/.default"},
		url.Values{"fmi_path": {p.Agent}},
	)
	if err != nil {
		return grant{}, err
	}
	token, err := post(p.Agent, exchange.Value, scopes(p.Scopes, r.id), form)
	return grant{
		principal: p.Agent, issuer: authority + "/v2.0",
		chain:       append(chain, Hop{Kind: "blueprint", Principal: p.Blueprint, Grant: "fmi", Validated: true}),
		credentials: map[string]credential{accessToken: token},
	}, err
}

// assertion is the blueprint's own credential.
func (p *entraAgent) assertion(ctx context.Context, r *request) (string, error) {
	if r.Host.Get(assertionVariable) != "" {
		return r.secret(ctx, manifest.ValueFrom{Env: assertionVariable})
	}
	if p.Assertion != nil {
		return r.secret(ctx, p.Assertion.from)
	}
	managed := azureManaged{ClientID: p.ManagedID, Endpoint: p.Metadata}
	token, err := managed.token(ctx, r, exchangeAudience)
	return token.Value, err
}
