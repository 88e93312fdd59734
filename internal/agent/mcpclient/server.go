// Package mcpclient connects, on the host, to the MCP servers that a profile names. It reads them from the
// user's own settings for that profile's CLI, and never from a repository.
package mcpclient

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
)

// The limits on a server whose settings give none.
const (
	defaultStartTimeout = 30 * time.Second
	defaultCallTimeout  = 10 * time.Minute
)

// A transport is a way to reach a server.
type transport int

const (
	stdio transport = iota
	streamable
	sse
)

// A Server is one server's settings, with their variables expanded. It holds credentials, so it is never stored.
type Server struct {
	// Name is the server's name in the CLI's settings.
	Name string

	agent, file string
	host        proc.Env
	transports  []transport // tried in order

	args []string
	dir  string
	// inherited is what the CLI would pass on of the user's environment, and env what the settings add.
	inherited proc.Env
	env       map[string]string

	url           string
	headers       map[string]string
	headersHelper string

	// only is nil unless the settings offer no other tools.
	only, except              []string
	startTimeout, callTimeout time.Duration
	// expanded has the variables that the settings refer to.
	expanded proc.Env
}

// A Place is the repository of a run, which must choose nothing that a server runs.
type Place struct {
	Root string
	// InPlace means that the agent's edits are copied into Root before anyone has accepted them.
	InPlace bool
}

// Servers returns the servers that a profile names. It starts nothing and opens no connection.
func Servers(host proc.Env, profile agent.Profile, place Place) ([]Server, error) {
	for _, allowed := range profile.MCPAllow {
		if !slices.ContainsFunc(profile.MCP, func(name string) bool { return strings.HasPrefix(allowed, name+".") }) {
			return nil, invalid(
				profile.Name,
				"%q under `mcp_allow` is not SERVER.TOOL for a server under `mcp`",
				allowed,
			)
		}
	}
	if len(profile.MCP) == 0 {
		return nil, nil
	}
	cli, known := vendorOf(profile.Adapter, host)
	if !known {
		return nil, invalid(profile.Name, "only the claude, codex and gemini adapters take `mcp`")
	}
	if err := cli.obeyPolicy(profile.Name); err != nil {
		return nil, err
	}
	if !filepath.IsAbs(cli.file) || place.holds(cli.file) {
		return nil, invalid(profile.Name, "MCP servers are read only from settings outside the repository, "+
			"at an absolute path, and not from %s", cli.file)
	}
	entries, err := cli.entries(place.Root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.InvalidConfig, "agent %s: its MCP servers cannot be read from %s: %w",
			profile.Name, cli.file, err).Then("correct %s", cli.file)
	}
	var servers []Server
	for _, name := range slices.Compact(slices.Sorted(slices.Values(profile.MCP))) {
		if entries[name] == nil {
			has := cmp.Or(strings.Join(slices.Sorted(maps.Keys(entries)), ", "), "none")
			return nil, invalid(profile.Name, "there is no MCP server %q in %s, which has %s; "+
				"a repository's own servers are never used", name, cli.file, has)
		}
		s := Server{Name: name, agent: profile.Name, file: cli.file, host: host.Outside(place.Root)}
		err := entries[name](&s)
		if err == nil {
			err = s.complete(place)
		}
		if err != nil {
			return nil, s.fault(fault.InvalidConfig, err)
		}
		servers = append(servers, s)
	}
	return servers, nil
}

// complete fills in the defaults, and refuses settings that cannot work or are not safe.
func (s *Server) complete(place Place) error {
	s.startTimeout = cmp.Or(max(s.startTimeout, 0), defaultStartTimeout)
	s.callTimeout = cmp.Or(max(s.callTimeout, 0), defaultCallTimeout)
	if s.transports[0] == stdio {
		return s.completeCommand(place)
	}
	address, err := url.Parse(s.url)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("its address is not an http or https URL")
	}
	hasCredentials := s.headersHelper != "" || address.User != nil || len(s.Secrets()) > 0
	if hasCredentials && netaddr.CheckSecureURL(address.Scheme+"://"+address.Host) != nil {
		return fmt.Errorf("its credentials would travel to %s unencrypted; use https", address.Host)
	}
	return nil
}

func (s *Server) completeCommand(place Place) error {
	if s.args[0] == "" {
		return errors.New("it has neither a command nor an address")
	}
	s.inherited = slices.DeleteFunc(slices.Clone(s.inherited), func(pair string) bool {
		return strings.HasPrefix(pair, "LANDRAIL_") || strings.HasPrefix(pair, "PWD=")
	})
	// The role keeps a server that is landrail itself from starting runs for the agent.
	s.inherited = s.inherited.With(pairs(s.env)...).With("LANDRAIL_ROLE=mcp").Outside(place.Root)
	if s.dir != "" && (!filepath.IsAbs(s.dir) || place.holds(s.dir)) {
		return errors.New("its `cwd` must be an absolute path outside the repository")
	}
	if s.dir != "" && !filepath.IsAbs(s.args[0]) && strings.Contains(s.args[0], "/") {
		s.args[0] = filepath.Join(s.dir, s.args[0])
	}
	program, err := s.inherited.LookPath(s.args[0])
	if err != nil {
		return fmt.Errorf("its program %s is not on PATH or at an absolute path", s.args[0])
	}
	if place.holds(program) {
		return fmt.Errorf("its program %s is in the repository, and would run outside the sandbox", program)
	}
	for _, arg := range s.args[1:] {
		if _, value, _ := strings.Cut(arg, "="); place.InPlace && (place.holds(arg) || place.holds(value)) {
			return errors.New("an argument names a path in the repository, where --in-place lets the agent write")
		}
	}
	return nil
}

func (p Place) holds(path string) bool {
	return filepath.IsAbs(path) &&
		(proc.Within(p.Root, path) || proc.Within(proc.Resolved(p.Root), proc.Resolved(path)))
}

// offers reports whether the CLI's own settings let its model have a tool.
func (s Server) offers(tool string) bool {
	return !slices.Contains(s.except, tool) && (s.only == nil || slices.Contains(s.only, tool))
}

func (s *Server) setHeader(name, value string) {
	if s.headers == nil {
		s.headers = map[string]string{}
	}
	s.headers[http.CanonicalHeaderKey(name)] = value
}

// fault says what is wrong with the server, and where to mend it.
func (s Server) fault(code fault.Code, cause error) error {
	return fault.New(code, "agent %s: MCP server %s: %s", s.agent, s.Name, cause.Error()).
		Then("correct %s in %s, or remove it from agents.%s.mcp in your config.yaml", s.Name, s.file, s.agent)
}

func invalid(agentName, format string, args ...any) error {
	return fault.New(fault.InvalidConfig, "agent %s: %s", agentName, fmt.Sprintf(format, args...)).
		Then("edit agents.%s in your config.yaml", agentName)
}

func pairs(values map[string]string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, name+"="+values[name])
	}
	return list
}
