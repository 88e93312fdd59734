package step

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/sandbox"
)

// implement calls the implementer, and saves what it left however the call ends.
func (p *Performer) implement(ctx context.Context, state run.State, record func(run.Event) error) (run.Event, error) {
	text, err := p.implementerPrompt(ctx, state)
	if err != nil {
		return nil, err
	}
	text += p.askForMessage(ctx, state)
	text += prompt.OpenNotes(state.OpenSteers())
	spec, err := p.checkoutSpec(ctx, state.Run, state.Terms, state.Pending.Tree, toolchain.Implementer)
	if err != nil {
		return nil, err
	}
	hosts := slices.Concat(state.Terms.Access.Network.Implementer, p.toolchains.Registries(ctx))
	called, callErr := p.call(ctx, state, text, spec, hosts)
	p.takeMessage(&called)
	recordErr := record(called)
	p.recordSteers(ctx, state, record)
	candidate, err := p.snapshot(ctx, state.Terms)
	if err := cmp.Or(err, recordErr); err != nil {
		return nil, err // the step stays open, so a resume rescues the edits
	}
	return run.Saved{Candidate: candidate}, callErr
}

// call makes the pending step's agent call, and keeps its prompt, its activity
// and its transcript. The event holds what is known even when there is an error.
func (p *Performer) call(
	ctx context.Context,
	state run.State,
	text string,
	spec sandbox.Spec,
	hosts []string,
) (called run.Called, err error) {
	step, start := state.Pending, time.Now()
	profile := state.Terms.AsCalled(state.Terms.Roles.Agent(step.Agent).Profile, step.Role())
	var question string
	defer func() {
		called.Took = since(start)
		called.Interrupted = err != nil || called.EndedForNote
		called.Question = question
		called.PlanRequest = planRequest(state, called)
	}()

	call := runner.Call{
		Profile: profile, Role: step.Role(), Prompt: text, Timeout: time.Duration(step.Timeout),
		Effort: step.Effort, Ceiling: step.Ceiling, Sandbox: spec, Hosts: hosts, Tools: p.mailTools(state, &question),
	}
	call.Sessions = p.sessionStore(state)
	shown, _, err := p.shownScreenshots(state)
	if err != nil {
		return called, err
	}
	for _, shot := range shown {
		call.Images = append(call.Images, shot.PNG)
	}
	if err := p.addSkills(ctx, state.Terms, &call); err != nil {
		return called, err
	}
	done, err := p.addPack(state, &call)
	defer done()
	if err != nil {
		return called, err
	}
	removeAttachments, err := p.addAttachments(state, &call)
	defer removeAttachments()
	if err != nil {
		return called, err
	}
	addWebAccess(state.Terms, &call)
	call.Prompt += describePlanRequest(state)
	stopChecks := p.addCheckTool(state, &call)
	servers, err := p.addServers(ctx, state, &call)
	if err != nil {
		called.Outcome.Usage.CostUSD = new(0.0)
		return called, err
	}
	defer servers.close()
	call.Prompt = runner.Deliverable(profile, p.deps.Redactor.String(call.Prompt))
	_, err = p.writeLog(state, PromptExt, func(file io.Writer) error {
		_, err := io.WriteString(file, call.Prompt)
		return err
	})
	if err != nil {
		return called, err
	}
	_, err = p.writeLog(state, LogExt, func(log io.Writer) (err error) {
		fmt.Fprintf(log, "%s as %s\n", step.Agent, step.Role())
		keeper := p.newGatekeeper(ctx, state, log)
		servers.watch(keeper)
		called.Transcript, err = p.writeLog(state, TranscriptExt, func(transcript io.Writer) (err error) {
			call.Transcript = transcript
			call.Gate = keeper.gate()
			call.Activity = keeper.activity
			var waited time.Duration
			calling, finish := p.steer(ctx, state, &call)
			called.Outcome, waited, err = p.callAgent(calling, state, call)
			err = finish(&called, err)
			stopChecks()
			start = start.Add(waited)
			return err
		})
		called.Outcome.Warnings = append(called.Outcome.Warnings, keeper.end()...)
		if failure := called.Outcome.Failure; failure != nil {
			fmt.Fprintf(log, "failed (%s): %s\n", failure.Class, failure.Message)
		} else if called.Outcome.Answer != "" {
			fmt.Fprintf(log, "answer:\n%s\n", called.Outcome.Answer)
		}
		return err
	})
	p.deps.Secrets.Add(p.deps.Agents.Secrets(profile)...) // the call may have renewed a login
	return called, err
}
