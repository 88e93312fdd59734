package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/login"
	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// grace is how long a CLI may stay after its closing event.
const grace = 3 * time.Second

// Why we end a CLI.
var (
	errTimeout  = errors.New("timeout")
	errLingered = errors.New("lingered")
	errCeiling  = errors.New("ceiling")
)

// A Call is one prompt for an agent.
type Call struct {
	Profile agent.Profile
	Role    agent.Role
	Prompt  string
	// Attachments is the folder, inside, with the person's files, or "".
	Attachments string
	// WebFetch offers the CLI's own tool for fetching pages, if it has one that keeps to the allowed hosts.
	WebFetch bool
	// Images go with the prompt, to a profile that SeesImages.
	Images [][]byte
	// HomeFiles are copied into the CLI's configuration folder. adapter.PlacesOf says where it looks.
	HomeFiles []agent.HomeFile
	// Live, if set, comes from NewLiveInput, and takes further messages while the call lasts.
	Live LiveInput
	// Effort picks the profile's model, and how hard it thinks. "" leaves both alone.
	Effort agent.Effort
	// Ceiling is the dollars that the call may spend before it fails with class
	// Budget; 0 means no ceiling.
	Ceiling float64
	// Pool, if set, is money that the call shares with others, where the broker counts its cost.
	Pool egress.Pool
	// Timeout ends the call with a failure of class Timeout. It must be positive.
	Timeout time.Duration
	// Sandbox gives Dir, Env, Mounts, Hide and Scratch: the workspace and the
	// toolchains. The runner adds the rest.
	Sandbox sandbox.Spec
	// Hosts may be reached besides the agent's own.
	Hosts []string
	// Gate decides on other hosts, and on the agent's permission requests.
	Gate Gate
	// Tools are offered through a bridge that lasts as long as the call.
	Tools []tools.Tool
	// Transcript, if set, gets the raw output, redacted and capped.
	Transcript io.Writer
	// Activity, if set, gets one readable, redacted line for each tool call or
	// message. Calls to it never overlap.
	Activity func(string)
	// Sessions, if set, lets a CLI that can do so continue the session of an earlier call.
	Sessions SessionStore

	// session is what one attempt continues, or nil if it keeps none.
	session *adapter.Session
}

// Deliverable returns the prompt as a Call of p gives it to the model, byte for byte.
func Deliverable(p agent.Profile, prompt string) string {
	return adapter.Deliverable(adapter.CapabilitiesOf(p.Adapter), prompt)
}

// attempt starts the CLI once for a Call.
func (r *Runner) attempt(ctx context.Context, c Call) (outcome agent.Outcome, err error) {
	payer, err := r.Ready(c.Profile)
	if err != nil {
		return agent.Outcome{}, err
	}
	r.redactor.Add(r.Secrets(c.Profile)...)
	s, err := r.open(c.Profile, c.Sandbox)
	if err != nil {
		return agent.Outcome{}, err
	}
	defer s.close()
	s.gate = c.Gate
	out := newOutput(c, s.cli, r.redactor)
	defer s.keepSession(c, out)(&outcome)
	if payer != agent.PayerLogin {
		return s.call(ctx, c, payer, out, false)
	}

	lease, err := r.store(c.Profile, s.cli.Vendor()).Lend(ctx, login.Borrower{
		Home: s.home, Needed: c.Timeout, Secrets: r.redactor.Add,
		Waiting: func() { out.activity("waiting for another call to finish with the login") },
	})
	if err != nil {
		return agent.Outcome{}, err
	}
	// A file that is half written fails now; Return has the last word.
	out.before = func() { _ = lease.Sync() }
	outcome, err = s.call(ctx, c, payer, out, lease.MayRefresh())
	refused := outcome.Failure != nil && outcome.Failure.Class == agent.Auth
	if refused {
		outcome.Failure.Message += fmt.Sprintf(" (if this persists: landrail agents login %s)", c.Profile.Name)
	}
	if err := lease.Return(refused); err != nil {
		outcome.Warnings = append(outcome.Warnings, s.clean(err.Error(), maxMessage))
	}
	return outcome, err
}

func (s *session) call(
	ctx context.Context,
	c Call,
	payer agent.Payer,
	out *output,
	mayRefresh bool,
) (agent.Outcome, error) {
	request := s.request()
	request.Prompt = adapter.Deliverable(s.cli.Capabilities(), c.Prompt)
	request.Images = c.Images
	request.Session = c.session
	request.WebFetch = c.WebFetch
	request.Attachments = c.Attachments
	request.HomeFiles = s.withUsersFiles(c.HomeFiles)
	request.Live = c.Live != nil
	request.Probe = c.Role == agent.Probe
	request.Edits = c.Role == agent.Implementer
	request.Effort, request.Profile.Model = string(c.Effort), s.profile.ModelFor(c.Effort)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	meter := s.newMeter(&request, payer, c, func() {
		if !out.hasResult() { // which is paid for, and stands
			stop(errCeiling)
		}
	})
	s.troubled = out.troubled
	gateway, err := s.connect(&request, meter, payer, mayRefresh, c.Hosts)
	if err != nil {
		return agent.Outcome{}, err
	}
	offered, err := tools.Open(s.backend, c.Tools)
	if err != nil {
		return agent.Outcome{}, err
	}
	defer offered.Close()
	if len(c.Tools) > 0 {
		request.Bridge = offered.URL()
	}
	candidateSkills := s.shutOutWorkspaceSkills(&request)
	launch, err := s.cli.Prepare(request)
	if err != nil {
		return agent.Outcome{Failure: &agent.Failure{Class: agent.Other, Message: err.Error()}}, nil
	}
	launch.Hide = append(launch.Hide, candidateSkills...)
	spec, err := s.spec(launch, gateway)
	if err == nil {
		err = s.placeHomeFiles(request.HomeFiles)
	}
	if err == nil {
		err = s.tryOwnSandbox(ctx, spec, launch)
	}
	if err != nil {
		return agent.Outcome{}, err
	}
	spec.Env = spec.Env.With("LANDRAIL_ROLE="+string(c.Role), tools.Variable+"="+offered.URL())
	spec.Mounts = append(spec.Mounts, s.skillMounts(spec)...)
	spec.Stdin = launch.Stdin
	spec.Ports = append(spec.Ports, offered.Port())
	defer s.converse(ctx, request, out, &spec)()
	joinLive(ctx, c.Live, out, &spec)

	report, err := s.run(ctx, spec, c.Timeout, out)
	report.Usage = adapter.OwnUsage(s.cli, c.session, report.Usage)
	usage := spent(report.Usage, meter.Reading(), s.profile.Prices)
	stoppedItself := report.Failure != nil && report.Failure.Class == agent.TurnLimit &&
		request.Ceiling > 0 && usage.CostUSD != nil && *usage.CostUSD >= request.Ceiling
	if stoppedItself || errors.Is(context.Cause(ctx), errCeiling) {
		report.Answer = ""
		report.Warnings = nil
		report.Failure = overCeiling(c.Ceiling)
		err = nil
	}
	outcome := agent.Outcome{
		Answer: s.clean(report.Answer, maxAnswer),
		Usage:  usage,
		Model:  safetext.Line(s.clean(cmp.Or(report.Model, request.Profile.Model), maxActivity)),
		Denied: gateway.Denied(),
	}
	if len(report.Answer) > maxAnswer {
		report.Warnings = append(report.Warnings, fmt.Sprintf("the answer was truncated to %d KiB", maxAnswer>>10))
	}
	for _, warning := range report.Warnings {
		outcome.Warnings = append(outcome.Warnings, s.clean(warning, maxMessage))
	}
	for i, host := range outcome.Denied {
		outcome.Denied[i] = s.redactor.String(host)
	}
	outcome.Failure = report.Failure
	if outcome.Failure != nil {
		outcome.Failure.Message = s.clean(outcome.Failure.Message, maxMessage)
	}
	return outcome, err
}

// connect opens the way to the model, and tells the request where it is.
func (s *session) connect(
	request *adapter.Request,
	meter *egress.Meter,
	payer agent.Payer,
	mayRefresh bool,
	hosts []string,
) (*egress.Gateway, error) {
	if s.profile.Provider != "" {
		return s.connectProvider(request, meter, hosts)
	}
	vendor := s.cli.Vendor()
	switch payer {
	case agent.PayerKey, agent.PayerSubscription:
		broker, err := s.broker(vendor)
		if err != nil {
			return nil, err
		}
		if request.KeyVariable = s.tokenVariable(vendor, broker.Key); request.KeyVariable != "" {
			broker.Header, broker.Scheme = "Authorization", "Bearer"
		}
		broker.Meter, broker.Restore = meter, adapter.Shield(s.cli, request)
		gateway, err := s.gateway(broker, hosts...)
		if err != nil {
			return nil, err
		}
		request.BaseURL, request.Key = gateway.BaseURL(), gateway.Key()
		return gateway, nil
	case agent.PayerLogin:
		model, err := s.modelHost()
		if err != nil {
			return nil, err
		}
		request.BaseURL, hosts = s.profile.BaseURL, append(slices.Clone(hosts), model)
		hosts = append(hosts, vendor.RegionHosts...)
		if mayRefresh {
			hosts = append(hosts, vendor.AuthHost)
		}
	}
	return s.gateway(nil, hosts...)
}

// broker sends the profile's key to the one address that it is for.
func (s *session) broker(vendor *adapter.Vendor) (*egress.Broker, error) {
	key, err := s.key(s.profile, vendor)
	if err != nil {
		return nil, err
	}
	broker := &egress.Broker{
		Upstream: cmp.Or(s.profile.BaseURL, vendor.BaseURL),
		Header:   vendor.KeyHeader,
		Scheme:   vendor.KeyScheme,
		Key:      key,
	}
	to, err := s.upstream(s.profile, vendor)
	if to.url != nil {
		broker.Upstream, broker.PathSecrets = to.url.String(), to.pathTokens()
	}
	return broker, err
}

// run runs the CLI until it exits, outlasts timeout or lingers, and weighs what
// it said against how it ended.
func (s *session) run(
	ctx context.Context,
	spec sandbox.Spec,
	timeout time.Duration,
	out *output,
) (adapter.Report, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer awake.AfterFunc(timeout, func() { stop(errTimeout) })()
	out.onClose = func() { awake.AfterFunc(grace, func() { stop(errLingered) }) }
	spec.Stdout = &out.stdout
	spec.Stderr = &out.stderr
	spec.Terminal = false

	status, err := s.backend.Run(running, spec)
	ended := context.Cause(running)
	warnings := out.finish()
	report := out.reader.Report(
		adapter.Exit{Status: status, Stderr: safetext.Text(out.errorText.String()), Home: s.home, Now: time.Now()},
	)
	report.Warnings = append(report.Warnings, warnings...)

	switch {
	case err == nil:
		if status != 0 && report.Failure == nil {
			report.Warnings = append(
				report.Warnings,
				fmt.Sprintf("the agent gave a result and then exited with status %d", status),
			)
		}
	case fault.Is(err, fault.RoleViolatedReadOnly):
		report.Answer, report.Failure = "", nil
		return report, err
	case fault.Is(err, fault.ResourceLimit):
		passed := fault.From(err)
		report.Failure = &agent.Failure{Class: agent.ResourceLimit, Message: passed.Message + "; " + passed.Next}
	case ended != nil && out.closed:
		// The result is paid for, whatever ended the wait for the exit.
		if _, serves := out.reader.(adapter.Talker); !serves && report.Failure == nil { // a server need not exit
			report.Warnings = append(report.Warnings, "the agent gave a result but did not exit, and was ended")
		}
	case errors.Is(ended, errTimeout):
		message := fmt.Sprintf("no result within %s", timeout)
		if out.last != "" {
			message += "; the last sign of life: " + out.last
		}
		report.Failure = &agent.Failure{Class: agent.Timeout, Message: message}
	default:
		report.Failure = nil
		return report, cmp.Or(ctx.Err(), err)
	}
	return report, nil
}

func (s *session) clean(text string, limit int) string {
	return clean(s.redactor, strings.TrimSpace(text), limit)
}
