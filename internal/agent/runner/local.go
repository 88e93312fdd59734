package runner

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

const (
	// keylessProvider is never configured. It is found where an address on the local network has no key.
	keylessProvider = "local"
	ollamaVariable  = "OLLAMA_HOST"
	ollamaPort      = "11434"
	// ollamaDummy is what Ollama's manual has people export for a CLI that insists on a key.
	ollamaDummy = "ollama"
)

var (
	// modelPath matches what a model server may be asked. Ollama's other paths pull, push and delete models.
	modelPath = lazyregexp.New(`^(/v1)?/(messages(/count_tokens)?|responses|chat/completions)$`)
	// vendorsModel matches the names that Anthropic and OpenAI give their models.
	vendorsModel = lazyregexp.New(`(?i)(^|/)(claude|opus|sonnet|haiku|gpt-\d|codex|o\d)[^/]*$`)
)

// local is a model server of the user's own, which needs no key.
type local struct {
	// ollama means that the address has a default, and that the model must be named.
	ollama bool
}

func (local) payer() agent.Payer { return agent.PayerLocal }

func (local) serves() []string { return []string{"claude", "codex", "opencode", "pi"} }

func (local) variables() []string { return []string{ollamaVariable} }

// selected is false, because a local server comes after every other way to pay; see localProvider.
func (local) selected(*Runner, agent.Profile) bool { return false }

// localProvider names the provider for a profile that has no other, if its models come from a local server.
func (r *Runner) localProvider(p agent.Profile) string {
	if adapter.NamesOllama(p.Agent) {
		return adapter.Ollama
	}
	cli, err := adapterFor(p)
	if err != nil || !slices.Contains(local{}.serves(), p.Adapter) || p.Auth != "" || r.usesLogin(p) {
		return ""
	}
	vendor := cli.Vendor()
	if len(vendor.KeyVariables) == 0 || vendor.Name == "google" {
		return ""
	}
	key := r.firstSet(payingVariables(p, vendor))
	keyless := key == "" || key == ollamaDummy
	address := cmp.Or(p.BaseURL, r.firstSet(vendor.URLVariables))
	_, unsafe := egress.ParseUpstream(address)
	switch {
	// A key that may not travel to the profile's own address was not meant for it.
	case egress.IsLocal(address) && (keyless || p.BaseURL != "" && unsafe != nil):
		return keylessProvider
	case address == "" && keyless && r.host.Get(ollamaVariable) != "" && p.Model != "" &&
		vendor.LoginArgs != nil && !vendorsModel().MatchString(p.Model):
		return adapter.Ollama
	}
	return ""
}

// asLocal fills in what follows for a profile whose models come from a local server.
func asLocal(p agent.Profile) agent.Profile {
	if _, is := providers[p.Provider].(local); !is {
		return p
	}
	// Two CLIs on one open model are not independent of each other.
	cli, err := adapterFor(p)
	if err == nil && cli.Vendor() != nil && p.Vendor == cli.Vendor().Name && !vendorsModel().MatchString(p.Model) {
		p.Vendor = agent.UnknownVendor
	}
	// Any other address may be a proxy for a vendor that bills.
	if p.Provider == adapter.Ollama && p.Prices == nil && p.KeyEnv+p.KeyVault == "" {
		p.Prices = &config.Prices{}
	}
	return p
}

func (l local) locate(r *Runner, p agent.Profile) (export, error) {
	cli, err := adapterFor(p)
	if err != nil {
		return export{}, err
	}
	if l.ollama && p.Model == "" {
		return export{}, fault.New(fault.InvalidConfig, "agent %s uses Ollama, and its profile names no model", p.Name).
			Then("set agents.%s.model in your config.yaml to a name that `ollama list` shows", p.Name)
	}
	vendor := cli.Vendor()
	address := cmp.Or(p.BaseURL, r.firstSet(vendor.URLVariables))
	if l.ollama {
		address = cmp.Or(p.BaseURL, ollamaAddress(r.host.Get(ollamaVariable)))
	}
	if address == "" {
		return export{}, fault.New(fault.AgentUnvetted, "the address of agent %s is not exported here", p.Name).
			Then("export %s=%s", vendor.URLVariables[0], p.Exported.URL)
	}
	parse := egress.ParseKeylessUpstream
	if p.KeyEnv+p.KeyVault != "" {
		if key, err := r.key(p, vendor); err != nil || key == "" {
			return export{}, cmp.Or(err, error(fault.New(fault.AuthMissing,
				"agent %s needs an API key in %s", p.Name, p.KeyEnv).Then("export %s=<your key>", p.KeyEnv)))
		}
		parse = egress.ParseUpstream
	}
	// OpenAI's clients expect the version in the address, and the others add it themselves.
	wantsVersion := vendor.KeyScheme != ""
	address = strings.TrimRight(address, "/")
	if !wantsVersion {
		address = strings.TrimSuffix(address, "/v1")
	}
	to, err := parse(address)
	if err != nil {
		return export{}, err
	}
	if wantsVersion && to.Path == "" {
		to.Path = "/v1"
	}
	return export{url: to}, nil
}

// ollamaAddress reads OLLAMA_HOST as Ollama's own client does: the scheme, the host and the port are all optional.
func ollamaAddress(value string) string {
	value = strings.Trim(strings.TrimSpace(value), `"'`)
	scheme, rest, hasScheme := strings.Cut(value, "://")
	if !hasScheme {
		scheme, rest = "http", value
	}
	hostPort, path, _ := strings.Cut(rest, "/")
	host, port, err := net.SplitHostPort(hostPort)
	switch {
	case err == nil:
	case !hasScheme:
		host, port = strings.Trim(hostPort, "[]"), ollamaPort
	case scheme == "https":
		host, port = strings.Trim(hostPort, "[]"), "443"
	default:
		host, port = strings.Trim(hostPort, "[]"), "80"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() { // where the server listens on every interface
		host = "127.0.0.1"
	}
	return strings.TrimSuffix(scheme+"://"+net.JoinHostPort(host, port)+"/"+path, "/")
}

func (local) broker(s *session, request *adapter.Request) (*egress.Broker, error) {
	vendor := s.cli.Vendor()
	request.Local, request.KeyVariable = true, vendor.BearerVariable
	if vendor.LoginArgs != nil { // Claude Code and Codex take the model's name without a provider's.
		request.Profile.Model = strings.TrimPrefix(request.Profile.Model, adapter.Ollama+"/")
	}
	broker := &egress.Broker{Header: vendor.KeyHeader, Scheme: vendor.KeyScheme, Keyless: true, Permits: asksModel}
	if request.KeyVariable != "" {
		broker.Header, broker.Scheme = "Authorization", "Bearer"
	}
	if s.profile.KeyEnv+s.profile.KeyVault == "" {
		return broker, nil
	}
	key, err := s.key(s.profile, vendor)
	broker.Keyless, broker.Key = false, key
	return broker, err
}

func asksModel(method, path string, _ url.Values) bool {
	return method == http.MethodPost && modelPath().MatchString(path) ||
		method == http.MethodGet && strings.TrimPrefix(path, "/v1") == "/models"
}
