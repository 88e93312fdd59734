package identity

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/landrail/landrail/internal/task/manifest"
)

const (
	secretInBody   = "client_secret_post"
	secretInHeader = "client_secret_basic"
)

// token posts one grant to an OAuth token endpoint.
func (r *request) token(ctx context.Context, config clientcredentials.Config) (credential, error) {
	client, err := r.service(config.TokenURL)
	if err != nil {
		return credential{}, err
	}
	endpoint, err := url.Parse(config.TokenURL)
	if err != nil {
		return credential{}, err
	}
	config.AuthStyle = cmp.Or(config.AuthStyle, oauth2.AuthStyleInParams) // probing would send the secret twice
	issued, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return credential{}, r.refused(
			endpoint.Host,
			refusal.Response.StatusCode,
			refusal.ErrorCode,
			refusal.ErrorDescription,
		)
	}
	if err != nil {
		return credential{}, unanswered(endpoint.Host, err)
	}
	r.secrets = append(r.secrets, issued.AccessToken)
	token := credential{
		Credential: Credential{
			Kind:      "bearer",
			Audience:  r.id.Auth.Audience,
			Scopes:    config.Scopes,
			ExpiresAt: expiry(issued.Expiry),
		},
		Value: issued.AccessToken,
	}
	if granted, _ := issued.Extra("scope").(string); granted != "" {
		token.Scopes = strings.Fields(granted)
	}
	return token, nil
}

// clientCredentials is the grant of RFC 6749, section 4.4.
type clientCredentials struct {
	Endpoint string `config:"token_endpoint"`
	ClientID string `config:"client_id"`
	Secret   *input `config:"client_secret" input:"client_secret"`
	Method   string `config:"token_endpoint_auth_method"`
}

func (p *clientCredentials) checkEndpoint(c *checker) {
	c.require("token_endpoint", p.Endpoint)
	c.endpoint("token_endpoint", p.Endpoint)
	c.oneOf(inConfig+"token_endpoint_auth_method", cmp.Or(p.Method, secretInBody), secretInBody, secretInHeader)
}

func (p *clientCredentials) check(c *checker, _ manifest.Identity) {
	p.checkEndpoint(c)
	c.require("client_id", p.ClientID)
	if p.Secret == nil {
		c.add(inConfig+"client_secret", "is required, here or in auth.inputs")
	}
}

func (p *clientCredentials) fetch(ctx context.Context, r *request) (grant, error) {
	token, err := p.post(ctx, r, url.Values{})
	return grant{principal: p.ClientID, credentials: map[string]credential{accessToken: token}}, err
}

// post adds the client and the identity's auth block to form.
func (p *clientCredentials) post(ctx context.Context, r *request, form url.Values) (credential, error) {
	config := clientcredentials.Config{
		TokenURL:       p.Endpoint,
		ClientID:       p.ClientID,
		Scopes:         r.id.Auth.Scopes,
		EndpointParams: form,
	}
	if p.Secret != nil {
		var err error
		config.ClientSecret, err = r.secret(ctx, p.Secret.from)
		if err != nil {
			return credential{}, err
		}
	}
	if p.Method == secretInHeader {
		config.AuthStyle = oauth2.AuthStyleInHeader
		pair := url.QueryEscape(config.ClientID) + ":" + url.QueryEscape(config.ClientSecret)
		r.secrets = append(r.secrets, base64.StdEncoding.EncodeToString([]byte(pair)))
	}
	setGiven(form, "audience", r.id.Auth.Audience)
	setGiven(form, "resource", r.id.Auth.Resource)
	return r.token(ctx, config)
}

func setGiven(form url.Values, key, value string) {
	if value != "" {
		form.Set(key, value)
	}
}

// tokenExchange is the grant of RFC 8693.
type tokenExchange struct {
	clientCredentials

	SubjectEnv  string `config:"subject_token_env"`
	Subject     *input `input:"subject_token"`
	SubjectType string `config:"subject_token_type"`
}

func (p *tokenExchange) check(c *checker, _ manifest.Identity) {
	p.checkEndpoint(c)
	if p.Secret != nil {
		c.require("client_id", p.ClientID)
	}
	if p.Subject == nil {
		c.require("subject_token_env", p.SubjectEnv)
		c.variable(inConfig+"subject_token_env", p.SubjectEnv)
	}
}

func (p *tokenExchange) fetch(ctx context.Context, r *request) (grant, error) {
	subject, err := r.secret(ctx, cmp.Or(p.Subject, &input{from: manifest.ValueFrom{Env: p.SubjectEnv}}).from)
	if err != nil {
		return grant{}, err
	}
	named, err := partyOf(subject)
	if err != nil {
		return grant{}, err
	}
	token, err := p.post(ctx, r, url.Values{
		"grant_type":         {"urn:ietf:params:oauth:grant-type:token-exchange"},
		"subject_token":      {subject},
		"subject_token_type": {cmp.Or(p.SubjectType, "urn:ietf:params:oauth:token-type:access_token")},
	})
	if err != nil {
		return grant{}, err
	}
	issued, err := partyOf(token.Value)
	return grant{
		principal:   issued.Subject,
		chain:       named.hops("token-exchange"),
		credentials: map[string]credential{accessToken: token},
	}, err
}
