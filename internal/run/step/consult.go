package step

import (
	"context"
	"errors"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
)

// consult calls a role that cannot change the candidate, and reads its answer.
func (p *Performer) consult(ctx context.Context, state run.State) (run.Event, error) {
	spec, err := p.readerSpec(ctx, state)
	if err != nil {
		return nil, err
	}
	text, attached, err := p.readerPrompt(ctx, state)
	if err != nil {
		return nil, err
	}
	spec.Mounts = append(spec.Mounts, attached...)
	called, err := p.call(ctx, state, text, spec, nil)
	if fault.Is(err, fault.RoleViolatedReadOnly) {
		called.Outcome.Answer, err = "", fault.New(fault.RoleViolatedReadOnly,
			"%s: %s", state.Pending.Agent, p.redacted(fault.From(err).Message)).
			ThenDo(fault.VerbResume.On(state.Run))
	}
	if err != nil || called.Outcome.Failure != nil || called.Question != "" {
		return called, err
	}
	switch answer := called.Outcome.Answer; {
	case state.Pending.Kind == run.Plan:
		called.Plan, err = p.plan(answer)
	case state.Pending.Kind != run.Answer:
		called.Verdict, err = p.verdict(answer)
	case answer == "":
		err = errors.New("the answer is empty")
	}
	if err != nil {
		called.Unusable = p.redacted(err.Error())
	}
	return called, nil
}

func (p *Performer) plan(answer string) (*agent.Plan, error) {
	plan, err := agent.ParsePlan(answer)
	if err != nil {
		return nil, err
	}
	plan.Summary = p.redacted(plan.Summary)
	for _, list := range [][]string{plan.Steps, plan.Risks} {
		for i := range list {
			list[i] = p.redacted(list[i])
		}
	}
	return &plan, nil
}

func (p *Performer) verdict(answer string) (*agent.Verdict, error) {
	verdict, err := agent.ParseVerdict(answer)
	if err != nil {
		return nil, err
	}
	verdict.Summary = p.redacted(verdict.Summary)
	for i := range verdict.Findings {
		finding := &verdict.Findings[i]
		finding.ID = p.redacted(finding.ID)
		finding.Path = p.redacted(finding.Path)
		finding.Message = p.redacted(finding.Message)
	}
	return &verdict, nil
}

// redacted redacts a text from a parsed answer again. The answer was redacted as JSON,
// whose escapes can hide a secret.
func (p *Performer) redacted(text string) string { return p.deps.Redactor.String(safetext.Text(text)) }
