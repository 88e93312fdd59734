package run

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/config"
)

// Access is what a trusted repository configuration adds to the sandbox.
//
// It must not get an IsZero method. encoding/json would then use that to decide
// whether Terms has an "access" key, which would change what is stored.
type Access struct {
	Network  config.Network `json:"network,omitzero"`
	Services []string       `json:"services,omitempty"`
	Env      []string       `json:"env,omitempty"`
	Read     []string       `json:"read,omitempty"`
}

// For returns a with the services, variables and paths that checks ask for themselves.
func (a Access) For(checks ...config.Check) Access {
	for _, c := range checks {
		a.Services = union(a.Services, c.Services...)
		a.Env = slices.Concat(a.Env, c.Env)
		a.Read = slices.Concat(a.Read, c.Read)
	}
	return a
}

// Hosts lists the hosts that any kind of step may reach.
func (a Access) Hosts() []string {
	return slices.Concat(a.Network.Checks, a.Network.Setup, a.Network.Implementer)
}

// OpensChecks reports whether a check can reach anything outside the repository
// and its toolchains. The result of such a check must not be cached.
func (a Access) OpensChecks() bool {
	return len(a.Network.Checks)+len(a.Services)+len(a.Env)+len(a.Read) > 0
}

// SetupKey describes what a set-up command can reach, for the key of its cached result.
func (a Access) SetupKey() string { return fmt.Sprintf("%q %q", a.Network.Setup, a.Read) }

// A Grant is what one key of the configuration allows.
type Grant struct {
	Key    string
	Values []string
}

// Grants lists everything that a allows, by the key of the configuration that allows it.
func (a Access) Grants() []Grant {
	return []Grant{
		{Key: "read", Values: a.Read},
		{Key: "env", Values: a.Env},
		{Key: "services", Values: a.Services},
		{Key: "network", Values: a.Hosts()},
	}
}
