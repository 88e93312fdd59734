package runner

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/login"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/store/vault"
)

// Login runs the vendor's own login in the sandbox, on base's streams, and
// stores the result for p. The user's everyday login is not visible there. A
// login that fails leaves the stored one as it was.
func (r *Runner) Login(ctx context.Context, p agent.Profile, base sandbox.Spec) error {
	vendor, err := loginVendor(p)
	if err != nil {
		return err
	}
	if p.LoginVault { // before the person has gone through a login that cannot be kept
		if _, err := r.openVault(p); err != nil {
			return err
		}
	}
	s, err := r.open(p, base)
	if err != nil {
		return err
	}
	defer s.close()
	model, err := s.modelHost()
	if err != nil {
		return err
	}
	gateway, err := s.gateway(nil, vendor.AuthHost, vendor.ModelHost, model)
	if err != nil {
		return err
	}
	spec, err := s.subcommand(gateway, vendor.LoginArgs...)
	if err != nil {
		return err
	}
	if vendor.LoginNeeds != "" && spec.Stderr != nil {
		fmt.Fprintf(spec.Stderr, "For this login, %s.\n", vendor.LoginNeeds)
	}
	status, err := r.backend.Run(ctx, spec)
	if err != nil {
		return err
	}
	credential, err := vendor.Login.Read(s.home)
	if status == 0 && err == nil {
		return r.save(ctx, p, vendor, credential)
	}
	failure := fault.New(fault.AgentFailed, "the login of agent %s ended with status %d", p.Name, status)
	if status == 0 {
		failure = fault.New(fault.AgentFailed, "the login of agent %s left no usable credential: %w", p.Name, err)
	}
	if denied := gateway.Denied(); len(denied) > 0 {
		failure.Message += "; it was refused " + strings.Join(
			denied,
			", ",
		) + ", which agents." + p.Name + ".network can allow"
	}
	if vendor.LoginNeeds != "" {
		failure.Message += "; " + vendor.LoginNeeds
	}
	return failure.Then("landrail agents login %s", p.Name)
}

// ImportLogin stores a login that was made for landrail elsewhere: a token from
// `claude setup-token`, or the CLI's credential file. Whoever else goes on
// using that file is logged out at the first refresh.
func (r *Runner) ImportLogin(p agent.Profile, from io.Reader) error {
	vendor, err := loginVendor(p)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(from, login.MaxSize+1))
	if err != nil {
		return err
	}
	var credential login.Credential
	text, err := safetext.Decode(data)
	if err == nil {
		credential, err = vendor.Login.Check([]byte(text))
	}
	if err != nil {
		return fault.New(fault.InvalidInput, "that is no login for agent %s: %w", p.Name, err).
			Then("landrail agents login %s", p.Name)
	}
	return r.save(context.Background(), p, vendor, credential)
}

// HasLogin reports whether a login is stored for p. Ready says if it is usable.
func (r *Runner) HasLogin(p agent.Profile) bool {
	vendor, err := loginVendor(p)
	return err == nil && r.store(p, vendor).Exists()
}

func (r *Runner) save(ctx context.Context, p agent.Profile, vendor *adapter.Vendor, credential login.Credential) error {
	r.redactor.Add(credential.Tokens()...)
	return r.store(p, vendor).Save(ctx, credential)
}

// store is by adapter too, so that an edited profile never hands one vendor's
// login to another's CLI.
func (r *Runner) store(p agent.Profile, vendor *adapter.Vendor) login.Store {
	store := login.Store{Profile: p.Name, Path: statePath(r.stateDir, p.Adapter+"-logins", p), Format: vendor.Login}
	if p.LoginVault {
		store.Vault = func() (*vault.Vault, error) { return r.openVault(p) }
	}
	return store
}

func loginVendor(p agent.Profile) (*adapter.Vendor, error) {
	cli, err := adapterFor(p)
	if err != nil {
		return nil, err
	}
	if cli.Vendor() == nil {
		return nil, fault.New(fault.Usage, "agent %s brings its own credentials, and has no login", p.Name).
			Then("landrail agents list")
	}
	if cli.Vendor().LoginArgs == nil {
		return nil, fault.New(fault.Usage,
			"landrail cannot keep a login for agent %s: the %s adapter takes only an API key", p.Name, p.Adapter).
			Then("export the key, and check it with: landrail agents probe %s", p.Name)
	}
	return cli.Vendor(), nil
}
