package setup

import (
	"context"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
)

// ProbeUnvetted probes each agent that the request could use, and that lacks only the person's consent.
// It vets none. It returns the probes that passed, and why the others did not.
func (svc *Service) ProbeUnvetted(
	ctx context.Context,
	request runs.Request,
) (passed []Probe, failures []*fault.Error, err error) {
	agents, err := svc.AgentsFor(request)
	if err != nil {
		return nil, nil, err
	}
	for _, info := range agents {
		if info.Vetted || info.Problem != nil && info.Problem.Code != fault.AgentUnvetted {
			continue
		}
		switch probe, err := svc.Probe(ctx, info.Name); {
		case err != nil:
			return nil, nil, err
		case probe.Passed:
			passed = append(passed, probe)
		default:
			failures = append(failures, probe.Failure())
		}
	}
	return passed, failures, nil
}
