package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

const precreated = "precreated"

// stripeKey picks a key that the user made. It never calls Stripe: the settings
// for minting are only checked.
type stripeKey struct {
	Strategy  string                   `config:"key_strategy"`
	Mode      string                   `config:"account_mode"`
	Sets      map[string]permissionSet `config:"permission_sets"`
	Hierarchy map[string][]string      `config:"scope_hierarchy"`
	CacheTTL  *int                     `config:"cache_ttl_s"`

	Master       manifest.ValueFrom         `config:"master_key_source"`
	APIBase      string                     `config:"api_base"`
	Permissions  map[string]json.RawMessage `config:"scope_permissions"`
	ExpiryBuffer *int                       `config:"default_expiry_buffer_s"`
}

type permissionSet struct {
	Env     string `json:"key_env"`
	File    string `json:"key_file"`
	Command string `json:"key_command"`
	Vault   string `json:"key_vault"`
}

func (s permissionSet) source() manifest.ValueFrom {
	return manifest.ValueFrom{Env: s.Env, File: s.File, Command: s.Command, Vault: s.Vault}
}

func (p *stripeKey) check(c *checker, id manifest.Identity) {
	c.oneOf(inConfig+"key_strategy", p.Strategy, precreated, "dynamic")
	c.oneOf(inConfig+"account_mode", p.Mode, "live", "test")
	if p.Strategy == "dynamic" && !oneSource(p.Master) {
		c.add(inConfig+"master_key_source", "needs one of env, file and command")
	}
	if p.Strategy == precreated && len(p.Sets) == 0 {
		c.add(inConfig+"permission_sets", "is required")
	}
	for _, scope := range p.scopes() {
		if !oneSource(p.Sets[scope].source()) {
			c.add(inConfig+"permission_sets."+scope, "needs one of key_env, key_file, key_command and key_vault")
		}
	}
	if _, ok := p.Sets[id.Scope]; p.Strategy == precreated && id.Scope != "" && !ok {
		c.add("scope", "names none of the permission_sets")
	}
	c.endpoint("api_base", p.APIBase)
	if cyclic(p.Hierarchy) {
		c.add(inConfig+"scope_hierarchy", "has a cycle")
	}
	for i, binding := range id.Presentation.Bindings {
		c.oneOf(fmt.Sprintf("presentation.bindings[%d].target.kind", i), binding.Target.Kind, "env", "none")
	}
}

// cyclic strips scopes with no children left until none remain, or only cycles do.
func cyclic(children map[string][]string) bool {
	left := maps.Clone(children)
	for before := -1; len(left) != before; {
		before = len(left)
		maps.DeleteFunc(left, func(_ string, below []string) bool {
			return !slices.ContainsFunc(below, func(child string) bool { return left[child] != nil })
		})
	}
	return len(left) > 0
}

func (p *stripeKey) scopes() []string { return slices.Sorted(maps.Keys(p.Sets)) }

func (p *stripeKey) runnable(id manifest.Identity) error {
	if p.Strategy != precreated {
		return unsupported(id, inConfig+"key_strategy", p.Strategy, precreated)
	}
	// The manifest's digest ignores the order of keys, so "the first" could change under an approval.
	if id.Scope == "" && len(p.Sets) > 1 {
		return fault.New(fault.InvalidInput,
			"identity %s has several permission_sets, and the task chooses none", id.Ref).
			Then("set identity.scope to one of %s", strings.Join(p.scopes(), ", "))
	}
	return nil
}

func (p *stripeKey) fetch(ctx context.Context, r *request) (grant, error) {
	scope := cmp.Or(r.id.Scope, p.scopes()[0])
	key, err := r.secret(ctx, p.Sets[scope].source())
	if err != nil {
		return grant{}, err
	}
	if !strings.HasPrefix(key, "sk_"+p.Mode+"_") && !strings.HasPrefix(key, "rk_"+p.Mode+"_") {
		return grant{}, fault.New(fault.IdentityFailed,
			"the key for %s is not a secret or restricted key of %s mode", scope, p.Mode).
			Then("use a key that starts with rk_%[1]s_ or sk_%[1]s_", p.Mode)
	}
	return grant{
		credentials: map[string]credential{
			"api_key": {Credential: Credential{Kind: "api-key", Scopes: []string{scope}}, Value: key},
		},
		exports: []string{"STRIPE_API_KEY=" + key},
	}, nil
}
