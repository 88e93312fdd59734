package runner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/cloud"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// A provider serves a CLI's models in place of the vendor's own API. Its
// requests go through the broker, and its credential stays on the host.
type provider interface {
	// payer names the account that is billed.
	payer() agent.Payer
	// serves lists the adapters that can use it.
	serves() []string
	// variables names what it reads from landrail's environment.
	variables() []string
	// selected reports whether the user has set up p's CLI to use it.
	selected(r *Runner, p agent.Profile) bool
	// locate returns where p's requests go, or why none can be made. It starts and writes nothing.
	locate(r *Runner, p agent.Profile) (export, error)
	// broker returns the broker for one call, and adds to request what the CLI must know. The caller
	// sets the broker's Upstream and Meter, and the request's BaseURL and Key.
	broker(s *session, request *adapter.Request) (*egress.Broker, error)
}

// providers holds each value of a profile's Provider.
var providers = map[string]provider{
	"azure":   cloudProvider{service: &cloud.Azure, billed: agent.PayerAzure},
	"bedrock": cloudProvider{service: &cloud.Bedrock, billed: agent.PayerBedrock},
	"vertex":  cloudProvider{service: &cloud.Vertex, billed: agent.PayerVertex},

	adapter.Ollama:  local{ollama: true},
	keylessProvider: local{},
}

// selectedProvider names the provider that p's CLI would use by itself. A
// profile that says how it pays has none but its own.
func (r *Runner) selectedProvider(p agent.Profile) string {
	if p.Provider != "" || p.Auth != "" || p.BaseURL != "" {
		return p.Provider
	}
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		if via := providers[name]; slices.Contains(via.serves(), p.Adapter) && via.selected(r, p) {
			return name
		}
	}
	return ""
}

// routeProvider returns p with the address that its provider has now.
func (r *Runner) routeProvider(p agent.Profile) agent.Profile {
	if via, known := providers[p.Provider]; known && p.BaseURL == "" {
		if to, err := via.locate(r, p); err == nil {
			p.Exported = to.exported()
		}
	}
	return p
}

// checkProvider refuses a provider that p cannot use.
func checkProvider(p agent.Profile) error {
	via, known := providers[p.Provider]
	switch {
	case strings.Contains(p.BaseURL, "?") && (p.Provider != "azure" || p.Adapter != "codex"):
		return invalidProfile(p, "only Azure OpenAI takes `?api-version=`; for Codex, add `provider: azure`")
	case p.Provider == "":
		return nil
	case !known:
		return invalidProfile(p, "there is no provider %q; set `provider` to one of %s",
			p.Provider, strings.Join(slices.Sorted(maps.Keys(providers)), ", "))
	case !slices.Contains(via.serves(), p.Adapter):
		return invalidProfile(p, "the provider %s works with %s, and not with the %s adapter",
			p.Provider, english.WordSeries(via.serves(), "and"), p.Adapter)
	case p.Auth == authLogin:
		return invalidProfile(p, "a login cannot pay for the provider %s; remove `auth` and `login_vault`", p.Provider)
	}
	return nil
}

// providerUpstream returns the address of p's provider, which must be the one that p was routed to.
func (r *Runner) providerUpstream(p agent.Profile) (provider, export, error) {
	if err := checkProvider(p); err != nil {
		return nil, export{}, err
	}
	via := providers[p.Provider]
	to, err := via.locate(r, p)
	if err == nil && p.BaseURL == "" && to.exported() != p.Exported {
		err = fault.New(fault.AgentUnvetted, "the requests of agent %s would now go to %s, and not to %s",
			p.Name, to.shown(), cmp.Or(p.Exported.URL, "the address that was vetted")).
			Then("set the earlier address again, or: landrail agents vet %s", p.Name)
	}
	return via, to, err
}

// providerPayer is Ready for a profile that has a provider.
func (r *Runner) providerPayer(p agent.Profile) (agent.Payer, error) {
	via, _, err := r.providerUpstream(p)
	if err != nil {
		return "", err
	}
	return via.payer(), nil
}

// connectProvider is connect for a profile that has a provider.
func (s *session) connectProvider(
	request *adapter.Request,
	meter *egress.Meter,
	hosts []string,
) (*egress.Gateway, error) {
	via, to, err := s.providerUpstream(s.profile)
	if err != nil {
		return nil, err
	}
	broker, err := via.broker(s, request)
	if err != nil {
		return nil, err
	}
	broker.Upstream, broker.PathSecrets = to.url.String(), to.pathTokens()
	broker.Meter, broker.Restore = meter, adapter.Shield(s.cli, request)
	gateway, err := s.gateway(broker, hosts...)
	if err != nil {
		return nil, err
	}
	request.BaseURL, request.Key = gateway.BaseURL(), gateway.Key()
	return gateway, nil
}

// providerVariables names what p's provider reads from landrail's environment.
func providerVariables(p agent.Profile) []string {
	if via, known := providers[p.Provider]; known {
		return via.variables()
	}
	return nil
}
