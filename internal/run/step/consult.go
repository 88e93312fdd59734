package step

import (
	"context"
	"errors"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/sandbox"
)

// consult calls a role that cannot change the candidate, and reads its answer.
func (p *Performer) consult(ctx context.Context, state run.State) (run.Event, error) {
	spec, err := p.readerSpec(ctx, state)
	if err != nil {
		return nil, err
	}
	if len(state.Pending.Seats) > 0 {
		return nil, p.consultPanel(ctx, state, spec)
	}
	asked, err := p.prepareConsultation(ctx, state, spec)
	if err != nil {
		return nil, err
	}
	return p.hear(ctx, asked)
}

// A consultation is a call to a read-only role that is ready to be made.
type consultation struct {
	state  run.State
	prompt string
	spec   sandbox.Spec
}

func (p *Performer) prepareConsultation(ctx context.Context, state run.State, spec sandbox.Spec) (consultation, error) {
	if state.Pending.Kind == run.Examine {
		text, err := p.examinerPrompt(ctx, state)
		return consultation{state: state, prompt: text, spec: spec}, err
	}
	text, attached, err := p.readerPrompt(ctx, state)
	if err != nil {
		return consultation{}, err
	}
	exam, err := p.describeFailedExam(state)
	if seats := state.Pending.Seats; len(seats) > 0 {
		text += prompt.Focus(seats[0].Focus)
	}
	spec.Mounts = slices.Concat(spec.Mounts, attached)
	return consultation{state: state, prompt: text + exam, spec: spec}, err
}

// hear makes the call and reads its answer.
func (p *Performer) hear(ctx context.Context, asked consultation) (run.Called, error) {
	state := asked.state
	called, err := p.call(ctx, state, asked.prompt, asked.spec, nil)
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
	case state.Pending.Kind == run.Examine:
		called.Outcome.Answer = "" // the journal holds the tests only once
		called.Exam, err = p.takeExam(ctx, state, answer)
	case state.Pending.Kind != run.Answer:
		called.Verdict, err = p.verdict(answer)
		if err == nil && state.Exam != nil {
			hideExam(state, called.Verdict)
		}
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
		finding.ReportedBy = "" // only landrail says who reported it
		finding.Path = p.redacted(finding.Path)
		finding.Message = p.redacted(finding.Message)
	}
	return &verdict, nil
}

// redacted redacts a text from a parsed answer again. The answer was redacted as JSON,
// whose escapes can hide a secret.
func (p *Performer) redacted(text string) string { return p.deps.Redactor.String(safetext.Text(text)) }
