package identity

import (
	"context"

	"github.com/landrail/landrail/internal/task/manifest"
)

const accessToken = "access_token"

// none names a principal, and has no credentials.
type none struct{}

func (*none) check(*checker, manifest.Identity)              {}
func (*none) fetch(context.Context, *request) (grant, error) { return grant{}, nil }

// bearer grants a token that the user already holds.
func (r *request) bearer(ctx context.Context, from manifest.ValueFrom) (grant, error) {
	token, err := r.secret(ctx, from)
	if err != nil {
		return grant{}, err
	}
	described := Credential{Kind: "bearer", Audience: r.id.Auth.Audience, Scopes: r.id.Auth.Scopes}
	return grant{credentials: map[string]credential{accessToken: {Credential: described, Value: token}}}, nil
}

type envBearer struct {
	Variable string `config:"token_env"`
}

func (p *envBearer) check(c *checker, _ manifest.Identity) {
	c.require("token_env", p.Variable)
	c.variable(inConfig+"token_env", p.Variable)
}

func (p *envBearer) fetch(ctx context.Context, r *request) (grant, error) {
	return r.bearer(ctx, manifest.ValueFrom{Env: p.Variable})
}

type fileBearer struct {
	Path *input `config:"token_file" input:"token_file"`
}

func (p *fileBearer) check(c *checker, _ manifest.Identity) {
	if p.Path == nil {
		c.add(inConfig+"token_file", "is required, here or in auth.inputs")
	}
}

func (p *fileBearer) fetch(ctx context.Context, r *request) (grant, error) {
	path, err := r.Value(ctx, p.Path.from)
	if err != nil {
		return grant{}, err
	}
	granted, err := r.bearer(ctx, manifest.ValueFrom{File: path})
	if err != nil && p.Path.from.Literal == "" {
		r.secrets = append(r.secrets, path) // it may be the token itself, given by mistake
	}
	return granted, err
}

type vaultEntry struct {
	Name string `config:"name"`
}

func (p *vaultEntry) check(c *checker, _ manifest.Identity) { c.require("name", p.Name) }

func (p *vaultEntry) fetch(ctx context.Context, r *request) (grant, error) {
	return r.bearer(ctx, manifest.ValueFrom{Vault: p.Name})
}
