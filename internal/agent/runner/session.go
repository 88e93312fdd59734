package runner

import (
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// homeInside is where a CLI finds its configuration folder. It is not under
// /tmp, where Codex refuses to put its helper programs.
const homeInside = "/run/landrail-agent"

// A session is one start of a CLI, with a configuration folder of its own.
type session struct {
	*Runner
	profile agent.Profile
	cli     adapter.Adapter
	base    sandbox.Spec
	home    string // on the host
	outer   *privatefs.Scratch
	gate    Gate
	opened  []*egress.Gateway
	// troubled, if set, is told when the broker passes on a vendor's failure.
	troubled func(status int)
}

// open begins a session, which the caller closes.
func (r *Runner) open(p agent.Profile, base sandbox.Spec) (*session, error) {
	cli, err := r.installed(p)
	if err != nil {
		return nil, err
	}
	// The agent can change its folder's mode, so a private one encloses it.
	outer, err := privatefs.NewScratch(base.Scratch, "agent-")
	if err != nil {
		return nil, err
	}
	s := &session{
		Runner:  r,
		profile: p,
		cli:     cli,
		base:    base,
		home:    filepath.Join(outer.Dir, "home"),
		outer:   outer,
		gate:    Gate{},
		opened:  nil,
	}
	return s, privatefs.Dir(s.home)
}

func (s *session) close() {
	for _, gateway := range s.opened {
		gateway.Close()
	}
	_ = s.outer.Remove() // what stays goes when the next scratch folder is made
}

func (s *session) request() adapter.Request {
	return adapter.Request{
		Profile: s.profile.Agent, Dir: sandbox.Locate(s.backend, s.base, s.base.Dir), Home: s.homeAsSeen(),
		Unconfined: s.backend.Name() == sandbox.None,
	}
}

// gateway allows the profile's hosts and the given ones.
func (s *session) gateway(broker *egress.Broker, hosts ...string) (*egress.Gateway, error) {
	if broker != nil {
		broker.Troubled = s.troubled
	}
	gateway, err := egress.New(
		egress.Config{
			Hosts:    slices.Concat(s.profile.Network, hosts),
			Unlisted: s.gate.Reach,
			Host:     s.host,
			Broker:   broker,
		},
	)
	if err != nil {
		return nil, err
	}
	s.opened = append(s.opened, gateway)
	return gateway, gateway.OpenFor(s.backend)
}

// modelHost is where the calls of a login go.
func (s *session) modelHost() (string, error) {
	if s.profile.BaseURL == "" {
		return s.cli.Vendor().ModelHost, nil
	}
	return netaddr.HostOf(s.profile.BaseURL)
}

// spec writes the launch's files, and adds to the base all that the CLI needs.
func (s *session) spec(launch adapter.Launch, gateway *egress.Gateway) (sandbox.Spec, error) {
	launch, policyMounts, err := s.underPolicy(launch)
	if err != nil {
		return sandbox.Spec{}, err
	}
	for name, content := range launch.Files {
		if err := privatefs.WriteFile(filepath.Join(s.home, name), content); err != nil {
			return sandbox.Spec{}, err
		}
	}
	mounts, hide, err := toolchain.Installation(s.host, s.profile.Command[0])
	if err != nil {
		return sandbox.Spec{}, err
	}
	for _, path := range s.profile.Read {
		mounts = append(mounts, sandbox.Mount{Source: path, NoSockets: true})
	}
	mounts = append(mounts, sandbox.Mount{Source: s.home, Target: s.homeAsSeen(), Access: sandbox.Writable})
	if launch.HomeAt != "" {
		mounts = append(
			mounts,
			sandbox.Mount{
				Source: s.home,
				Target: filepath.Join(s.base.Env.Get("HOME"), launch.HomeAt),
				Access: sandbox.Writable,
			},
		)
	}

	spec := s.base
	spec.Args = launch.Args
	spec.Mounts = slices.Concat(spec.Mounts, policyMounts, mounts)
	spec.Hide = slices.Concat(spec.Hide, hide, []string{s.stateDir})
	passed := s.profile.Env
	withheld := credentialVariables(s.profile, s.cli.Vendor())
	if vendor := s.cli.Vendor(); vendor != nil { // or the CLI would take a login's token to that address
		withheld = append(withheld, vendor.URLVariables...)
		passed = slices.Concat(passed, vendor.AccountVariables)
	}
	spec.Env = s.host.Only(passed...).With(spec.Env...).Without(withheld...).
		With(gateway.Env()...).With(launch.Env...)
	spec.Ports = gateway.Ports()
	return hideInWorkspace(spec, launch.Hide), s.refuseUnhidden(launch.Hide)
}

// subcommand is the spec that runs the CLI with other arguments than a call's.
func (s *session) subcommand(gateway *egress.Gateway, args ...string) (sandbox.Spec, error) {
	launch, err := s.cli.Prepare(s.request())
	if err != nil {
		return sandbox.Spec{}, err
	}
	launch.Args = slices.Concat(s.profile.Command, args)
	return s.spec(launch, gateway)
}
