package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// UnknownVendor is the vendor of a command whose profile names none. Two such
// profiles share it, so that neither counts as independent of the other.
const UnknownVendor = "unknown"

// The values of a profile's Auth.
const (
	authKey   = "key"
	authLogin = "login"
)

// A Profile is an agent's configuration with the defaults filled in: the
// adapter, the vendor and, if the program was found, its absolute path.
type Profile struct {
	Name string `json:"name"`
	config.Agent
	// Exported is set by Route, where a key pays and has an address exported beside it.
	Exported Exported `json:"exported,omitzero"`
}

// Profiles lists the known CLIs that are on PATH or configured, then the other
// configured agents by name. That is the default order of preference. It starts
// nothing. A configured agent whose program is absent is listed, and is not Ready.
func Profiles(host proc.Env, user config.User) ([]Profile, error) {
	names := adapter.Known()
	for _, name := range slices.Sorted(maps.Keys(user.Agents)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var profiles []Profile
	for _, name := range names {
		settings, configured := user.Agents[name]
		profile, err := resolve(host, Profile{Name: name, Agent: settings})
		if err != nil {
			return nil, err
		}
		if configured || filepath.IsAbs(profile.Command[0]) {
			profiles = append(profiles, profile)
		}
	}
	return profiles, nil
}

// Digest identifies every setting of the profile, and any exported address. It covers
// the program's path but not what lies there, so that updating a CLI does not undo its vetting.
func (p Profile) Digest() string {
	data, _ := json.Marshal(p) // only a price that is not finite could fail, and config refuses it
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

func resolve(host proc.Env, p Profile) (Profile, error) {
	p.Adapter = cmp.Or(p.Adapter, p.Name)
	cli, err := p.adapter()
	if err != nil {
		return Profile{}, err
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
	p.Vendor = strings.ToLower(cmp.Or(p.Vendor, UnknownVendor))
	if err := p.check(vendor); err != nil {
		return Profile{}, err
	}
	if path, err := host.LookPath(p.Command[0]); err == nil {
		p.Command = append([]string{path}, p.Command[1:]...)
	}
	return p, nil
}

func (p Profile) adapter() (adapter.Adapter, error) {
	cli, err := adapter.For(p.Agent)
	if err != nil {
		return nil, p.invalid("%w", err)
	}
	if cli == nil {
		return nil, p.invalid(
			"there is no adapter %q; set `adapter` to %s, acp or command",
			p.Adapter,
			strings.Join(adapter.Known(), ", "),
		)
	}
	return cli, nil
}

// check refuses settings that the adapter would ignore or that would break a promise.
// Package config has checked each value by itself.
func (p Profile) check(vendor *adapter.Vendor) error {
	switch {
	case len(p.Command) == 0:
		return p.invalid("`command` must name a program")
	case vendor == nil && (p.KeyVault != "" || p.LoginVault):
		return p.invalid("this adapter's program brings its own credentials; remove `key_vault` and `login_vault`")
	case p.KeyVault != "" && p.KeyEnv != "":
		return p.invalid("its key is either in `key_env` or in `key_vault`; remove one")
	case vendor == nil && p.Auth+p.KeyEnv+p.BaseURL != "":
		return p.invalid("the command adapter takes no `auth`, `key_env` or `base_url`; " +
			"list the program's variables under `env`, which puts them in its sandbox, and its hosts under `network`")
	case vendor != nil && p.Prompt != "" && p.Prompt != "stdin":
		return p.invalid("the %s adapter always sends the prompt its own way; remove `prompt`", p.Adapter)
	case vendor != nil && vendor.LoginArgs == nil && p.Auth == authLogin:
		return p.invalid("the %s adapter takes an API key and no login; remove `auth` and `login_vault`", p.Adapter)
	}
	for _, name := range p.credentialVariables(vendor) {
		if slices.Contains(p.Env, name) {
			return p.invalid("%s under `env` would put a credential in the sandbox; use `key_env` or a login", name)
		}
	}
	return nil
}

// Variables names what p's calls read from landrail's environment.
func (p Profile) Variables() []string {
	if cli, err := p.adapter(); err == nil && cli.Vendor() != nil {
		return slices.Concat(p.keyVariables(cli.Vendor()), cli.Vendor().URLVariables, p.Env)
	}
	return p.Env
}

// keyVariables may hold the profile's API key, in order of preference.
func (p Profile) keyVariables(vendor *adapter.Vendor) []string {
	if p.KeyEnv != "" {
		return []string{p.KeyEnv}
	}
	return vendor.KeyVariables
}

// credentialVariables must never pass from the host to the CLI.
func (p Profile) credentialVariables(vendor *adapter.Vendor) []string {
	if vendor == nil {
		return nil
	}
	return slices.Concat(p.keyVariables(vendor), vendor.KeyVariables, vendor.TokenVariables)
}

func (p Profile) invalid(format string, args ...any) error {
	return fault.New(fault.InvalidConfig, "agent %s: "+format, append([]any{p.Name}, args...)...).
		Then("edit agents.%s in your config.yaml", p.Name)
}
