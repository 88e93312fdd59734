package runner

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// The values of a profile's Auth.
const (
	authKey   = "key"
	authLogin = "login"
)

// Profiles lists the known CLIs that are on PATH or configured, then the other
// configured agents by name. That is the default order of preference. It starts
// nothing. A configured agent whose program is absent is listed, and is not Ready.
func Profiles(host proc.Env, user config.User) ([]agent.Profile, error) {
	names := adapter.Known()
	for _, name := range slices.Sorted(maps.Keys(user.Agents)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var profiles []agent.Profile
	for _, name := range names {
		settings, configured := user.Agents[name]
		profile, err := resolve(host, withUsersRoute(host, agent.Profile{Name: name, Agent: settings}))
		if err != nil {
			return nil, err
		}
		if configured || filepath.IsAbs(profile.Command[0]) {
			profiles = append(profiles, profile)
		}
	}
	return profiles, nil
}

func resolve(host proc.Env, p agent.Profile) (agent.Profile, error) {
	p.Adapter = cmp.Or(p.Adapter, p.Name)
	cli, err := adapterFor(p)
	if err != nil {
		return agent.Profile{}, err
	}
	vendor := cli.Vendor()
	if vendor != nil {
		p.Vendor = cmp.Or(p.Vendor, vendor.Name)
		if len(p.Command) == 0 {
			p.Command = []string{p.Adapter}
		}
		if p.KeyEnv+p.KeyVault != "" {
			p.Auth = cmp.Or(p.Auth, authKey)
		} else if p.LoginVault {
			p.Auth = cmp.Or(p.Auth, authLogin)
		}
	}
	p.Vendor = strings.ToLower(cmp.Or(p.Vendor, agent.UnknownVendor))
	if err := checkProfile(p, vendor); err != nil {
		return agent.Profile{}, err
	}
	if path, err := host.LookPath(p.Command[0]); err == nil {
		p.Command = append([]string{path}, p.Command[1:]...)
	}
	return p, nil
}

func adapterFor(p agent.Profile) (adapter.Adapter, error) {
	cli, err := adapter.For(p.Agent)
	if err != nil {
		return nil, invalidProfile(p, "%w", err)
	}
	if cli == nil {
		return nil, invalidProfile(p,
			"there is no adapter %q; set `adapter` to %s, acp or command",
			p.Adapter,
			strings.Join(adapter.Known(), ", "),
		)
	}
	return cli, nil
}

// checkProfile refuses settings that the adapter would ignore or that would break a promise.
// Package config has checked each value by itself.
func checkProfile(p agent.Profile, vendor *adapter.Vendor) error {
	switch {
	case len(p.Command) == 0:
		return invalidProfile(p, "`command` must name a program")
	case vendor == nil && (p.KeyVault != "" || p.LoginVault):
		return invalidProfile(
			p,
			"this adapter's program brings its own credentials; remove `key_vault` and `login_vault`",
		)
	case p.KeyVault != "" && p.KeyEnv != "":
		return invalidProfile(p, "its key is either in `key_env` or in `key_vault`; remove one")
	case vendor == nil && p.Auth+p.KeyEnv+p.BaseURL != "":
		return invalidProfile(p, "the command adapter takes no `auth`, `key_env` or `base_url`; "+
			"list the program's variables under `env`, which puts them in its sandbox, and its hosts under `network`")
	case vendor != nil && p.Prompt != "" && p.Prompt != "stdin":
		return invalidProfile(p, "the %s adapter always sends the prompt its own way; remove `prompt`", p.Adapter)
	case vendor != nil && vendor.LoginArgs == nil && p.Auth == authLogin:
		return invalidProfile(
			p,
			"the %s adapter takes an API key and no login; remove `auth` and `login_vault`",
			p.Adapter,
		)
	}
	for _, name := range credentialVariables(p, vendor) {
		if slices.Contains(p.Env, name) {
			return invalidProfile(
				p,
				"%s under `env` would put a credential in the sandbox; use `key_env` or a login",
				name,
			)
		}
	}
	return checkProvider(p)
}

// Variables names what p's calls read from landrail's environment.
func Variables(p agent.Profile) []string {
	if cli, err := adapterFor(p); err == nil && cli.Vendor() != nil {
		return slices.Concat(
			payingVariables(p, cli.Vendor()),
			cli.Vendor().URLVariables,
			cli.Vendor().AccountVariables,
			providerVariables(p),
			p.Env,
		)
	}
	return p.Env
}

// keyVariables may hold the profile's API key, in order of preference.
func keyVariables(p agent.Profile, vendor *adapter.Vendor) []string {
	if p.KeyEnv != "" {
		return []string{p.KeyEnv}
	}
	return vendor.KeyVariables
}

// credentialVariables must never pass from the host to the CLI.
func credentialVariables(p agent.Profile, vendor *adapter.Vendor) []string {
	if vendor == nil {
		return nil
	}
	return slices.Concat(keyVariables(p, vendor), vendor.KeyVariables, vendor.TokenVariables, cloudSecrets(p))
}

func invalidProfile(p agent.Profile, format string, args ...any) error {
	return fault.New(fault.InvalidConfig, "agent %s: "+format, append([]any{p.Name}, args...)...).
		Then("edit agents.%s in your config.yaml", p.Name)
}
