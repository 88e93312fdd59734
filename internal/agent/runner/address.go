package runner

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// Route returns the profiles with the addresses that are exported beside their
// keys. One whose address cannot be used is left as it is, and is not Ready.
func (r *Runner) Route(profiles []agent.Profile) []agent.Profile {
	profiles = slices.Clone(profiles)
	for i, p := range profiles {
		p.Provider = r.selectedProvider(p)
		p = r.followCodexSettings(p)
		profiles[i] = p
		if p.Provider == "" {
			p.Provider = r.localProvider(p)
		}
		if p.Provider != "" {
			profiles[i] = asLocal(r.routeProvider(p))
			continue
		}
		cli, err := adapterFor(p)
		if err != nil || cli.Vendor() == nil || len(cli.Vendor().KeyVariables) == 0 || r.usesLogin(p) {
			continue
		}
		if to, err := r.destination(p, cli.Vendor()); err == nil {
			profiles[i].Exported = to.exported()
		}
	}
	return profiles
}

// An export is an address in the environment. The zero export is none.
type export struct {
	variable string
	url      *url.URL
}

// destination returns the exported address that p's key must go to, if any. It
// refuses where the key could belong to either of two addresses.
func (r *Runner) destination(p agent.Profile, vendor *adapter.Vendor) (export, error) {
	named := p.KeyEnv+p.KeyVault != ""
	if p.BaseURL != "" && named { // the person has said which key goes where
		return export{}, nil
	}
	key, err := r.key(p, vendor)
	if err != nil || key == "" {
		return export{}, err
	}
	to, err := r.exportFor(p, vendor)
	switch {
	case err != nil:
		return export{}, err
	case to.url == nil:
		return export{}, r.checkOtherExports(p, key, cmp.Or(p.BaseURL, vendor.BaseURL))
	case p.BaseURL != "" && sameServer(p.BaseURL, to.url.String()):
		return export{}, nil
	case p.BaseURL != "":
		return export{}, fault.New(fault.InvalidConfig,
			"agent %s: its key is exported beside %s=%s, but its `base_url` is %s",
			p.Name, to.variable, to.shown(), p.BaseURL).
			Then("remove agents.%s.base_url from your config.yaml, or name that address's key in agents.%s.key_env",
				p.Name, p.Name)
	}
	// The address belongs to the key that the API's own clients would send to it.
	if key != r.firstSet(slices.Concat(vendor.APIKeyVariables(), vendor.KeyVariables)) &&
		(named && key != r.firstSet([]string{vendor.BearerVariable}) || r.tokenVariable(vendor, key) == "") {
		return export{}, fault.New(fault.InvalidConfig,
			"agent %s: %s=%s is exported, and landrail cannot tell whether this agent's key is for that address",
			p.Name, to.variable, to.shown()).
			Then("set agents.%s.base_url in your config.yaml to that address or to %s, with the key's variable "+
				"in key_env unless it is in the vault",
				p.Name, vendor.BaseURL)
	}
	return to, nil
}

// exportFor reads the address of vendor's API. The vendor's own counts as none.
func (r *Runner) exportFor(p agent.Profile, vendor *adapter.Vendor) (export, error) {
	var to export
	for _, variable := range vendor.URLVariables {
		value := strings.TrimRight(strings.TrimSpace(r.host.Get(variable)), "/")
		if value == "" {
			continue
		}
		address, err := egress.ParseUpstream(strings.TrimSuffix(value, vendor.VersionPath))
		if err != nil { // which never holds the value
			return export{}, fault.New(fault.InvalidConfig,
				"agent %s: its key is exported beside %s, which landrail cannot use: %s",
				p.Name, variable, fault.From(err).Message).
				Then("set %s to an https address with only a host and a path, or to a tunnel on 127.0.0.1", variable)
		}
		if to.url == nil {
			to = export{variable: variable, url: address}
		} else if !sameServer(to.url.String(), address.String()) {
			return export{}, fault.New(fault.InvalidConfig,
				"agent %s: %s and %s name different servers for its key", p.Name, to.variable, variable).
				Then("unset %s", variable)
		}
	}
	if to.url == nil || sameServer(to.url.String(), vendor.BaseURL) {
		return export{}, nil
	}
	return to, nil
}

// checkOtherExports refuses to send a gateway's key to a vendor because it is
// also in that vendor's variable, as when one gateway serves several APIs.
func (r *Runner) checkOtherExports(p agent.Profile, key, address string) error {
	if p.BaseURL != "" {
		return nil
	}
	for _, api := range adapter.APIs() {
		holdsKey := func(name string) bool { return strings.TrimSpace(r.host.Get(name)) == key }
		if !slices.ContainsFunc(slices.Concat(api.KeyVariables, api.TokenVariables), holdsKey) {
			continue
		}
		if to, err := r.exportFor(p, &api); err != nil {
			return err
		} else if to.url != nil && !sameServer(to.url.String(), address) {
			return fault.New(fault.InvalidConfig,
				"agent %s: its key is also exported beside %s=%s, so it may not go to %s",
				p.Name, to.variable, to.shown(), address).
				Then("set agents.%s.base_url in your config.yaml", p.Name)
		}
	}
	return nil
}

// checkPassedKeys refuses a profile whose `env` would hand a program a key without the address beside it.
func (r *Runner) checkPassedKeys(p agent.Profile) error {
	passed := func(name string) bool { return slices.Contains(p.Env, name) && r.host.Get(name) != "" }
	for _, api := range adapter.APIs() {
		if !slices.ContainsFunc(slices.Concat(api.KeyVariables, api.TokenVariables), passed) ||
			slices.ContainsFunc(api.URLVariables, passed) {
			continue
		}
		for _, variable := range api.URLVariables {
			if value := strings.TrimSpace(r.host.Get(variable)); value != "" && !sameServer(value, api.BaseURL) {
				return fault.New(fault.InvalidConfig,
					"agent %s would get a key without %s, the address that is exported beside it", p.Name, variable).
					Then("add %s to agents.%s.env in your config.yaml, and its host to `network`", variable, p.Name)
			}
		}
	}
	return nil
}

// upstream returns the exported address for p's key, which must be the one that p was routed to.
func (r *Runner) upstream(p agent.Profile, vendor *adapter.Vendor) (export, error) {
	to, err := r.destination(p, vendor)
	if err == nil && to.exported() != p.Exported {
		err = fault.New(fault.AgentUnvetted, "the key of agent %s would now go to %s, and not to %s",
			p.Name, cmp.Or(to.shown(), vendor.BaseURL), cmp.Or(p.Exported.URL, vendor.BaseURL)).
			Then("export the earlier address again, or: landrail agents vet %s", p.Name)
	}
	return to, err
}

// checkProbedKey keeps a probe, which needs no vetting, from taking a gateway's
// key to the vendor in a shell that has lost the address. Where the key goes to
// an exported address, it returns the digest by which the vetting will know it.
func (r *Runner) checkProbedKey(p agent.Profile) (digest string, err error) {
	cli, err := adapterFor(p)
	if err != nil {
		return "", err
	}
	vendor := cli.Vendor()
	key, err := r.key(p, vendor)
	if err != nil {
		return "", err
	}
	digest = checksum.Of([]byte("landrail vetting\x00" + p.Name + "\x00" + key))
	if p.Exported != (agent.Exported{}) {
		return digest, nil
	}
	record, err := readVetting(r.stateDir, p)
	if err != nil || record.Key != digest || p.BaseURL != "" || r.firstSet(vendor.URLVariables) != "" {
		return "", err
	}
	variable := vendor.URLVariables[0]
	return "", fault.New(fault.AgentUnvetted, "the key of agent %s was vetted for %s, which is not exported here; "+
		"if the vendor may have this key, vet it once with %s=%s", p.Name, record.Exported, variable, vendor.BaseURL).
		Then("export %s=%s", variable, record.Exported)
}

func (r *Runner) firstSet(variables []string) string {
	for _, name := range variables {
		if value := strings.TrimSpace(r.host.Get(name)); value != "" {
			return value
		}
	}
	return ""
}

// sameServer reports whether two URLs have the same host and port.
func sameServer(a, b string) bool {
	hostA, errA := netaddr.HostOf(a)
	hostB, errB := netaddr.HostOf(b)
	return errA == nil && errB == nil && hostA == hostB
}

func (e export) exported() agent.Exported {
	if e.url == nil {
		return agent.Exported{}
	}
	return agent.Exported{URL: e.shown(), Digest: checksum.Of([]byte(e.url.String()))}
}

func (e export) shown() string {
	if e.url == nil {
		return ""
	}
	segments := strings.Split(e.url.EscapedPath(), "/")
	for i, segment := range segments {
		if tokenLike(segment) {
			segments[i] = "…"
		}
	}
	return e.url.Scheme + "://" + e.url.Host + strings.Join(segments, "/")
}

// pathTokens lists the parts of the address's path that may be credentials, as some gateways put there.
func (e export) pathTokens() []string {
	return slices.DeleteFunc(
		strings.Split(e.url.EscapedPath(), "/"),
		func(segment string) bool { return !tokenLike(segment) },
	)
}

func tokenLike(segment string) bool {
	const shortest = 16
	return len(segment) >= 2*shortest || len(segment) >= shortest && strings.ContainsAny(segment, "0123456789")
}
