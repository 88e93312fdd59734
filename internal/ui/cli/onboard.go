package cli

import (
	"context"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/setup"
	"github.com/landrail/landrail/internal/base/fault"
)

// onboard prepares the agents on a first run: it offers each missing login,
// probes them all, and asks once.
func (s *session) onboard(ctx context.Context, request runs.Request) error {
	agents, err := s.app.Setup.AgentsFor(request)
	if err != nil {
		return err
	}
	var passed []setup.Probe
	var names []string
	for _, info := range agents {
		ready, err := s.offerLogin(ctx, info)
		if err != nil {
			return err
		}
		if !ready || info.Vetted {
			continue
		}
		probe, err := s.probe(ctx, info.Name, false)
		if err != nil {
			return err
		}
		if !probe.Passed {
			s.printFault(probe.Failure())
			continue
		}
		passed, names = append(passed, probe), append(names, info.Name)
	}
	if len(passed) == 0 {
		return nil
	}
	const question = "Let runs call %s? Your goal and your source code will be sent to the vendor."
	if yes, err := s.confirm(ctx, question, strings.Join(names, " and ")); !yes {
		return err
	}
	for _, probe := range passed {
		if err := s.app.Setup.Vet(ctx, probe); err != nil {
			return err
		}
	}
	s.stderr.line("")
	return nil
}

// offerLogin reports whether the agent has its program and a way to pay.
func (s *session) offerLogin(ctx context.Context, info setup.AgentInfo) (bool, error) {
	switch {
	case info.Problem == nil, info.Problem.Code == fault.AgentUnvetted:
		return true, nil
	case !info.CanLogIn:
		return false, nil
	}
	const question = "%s has no API key. Log in with a subscription? " +
		"landrail keeps this login separate from your everyday one."
	if yes, err := s.confirm(ctx, question, info.Name); !yes {
		return false, err
	}
	err := s.app.Setup.Login(ctx, info.Name, s.streams())
	if err != nil && ctx.Err() == nil {
		s.printFault(fault.From(err))
		return false, nil
	}
	return err == nil, err
}
