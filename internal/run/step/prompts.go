package step

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/sandbox"
)

// How much of each kind of material goes into a prompt, in bytes.
const (
	outputLimit = 96 << 10 // shared by the failing checks
	diffLimit   = 384 << 10
)

// diffFile is where a reviewer finds a diff that is too long for its prompt.
const diffFile = "/run/landrail-review/change.diff"

func (p *Performer) implementerPrompt(ctx context.Context, state run.State) (string, error) {
	item := state.Pending.WorkItem
	data, err := p.promptData(ctx, state, item.Failed)
	if err != nil {
		return "", err
	}
	data.CutOff = item.CutOff && state.Candidate.Tree != item.From
	data.Revised = item.Reason == run.ForRevision || item.Reason == run.ForSteering
	data.Refusal = item.Refusal
	if state.OwnMessage == "" {
		data.MessageRefusal = state.MessageRefusal()
	}
	data.Blockers = item.Blockers
	data.Summary = state.Summary
	data.Open = slices.DeleteFunc(state.OpenFindings(), func(open agent.Finding) bool {
		return slices.ContainsFunc(item.Blockers, func(listed agent.Finding) bool { return listed.ID == open.ID })
	})
	data.Conflicts = item.Conflicts
	data.Ignored = item.Ignored
	data.Survivors = item.Survivors
	data.CheckTool = offersCheckTool(state)
	data.ChecksSeeMore = checksSeeMore(state.Terms)
	name := prompt.Fix
	if item.From == state.Terms.Base.Tree {
		name = prompt.Implement
	}
	return prompt.Render(name, state.Terms.Prompts, data)
}

// readerPrompt is for a read-only role. It also returns the mounts that the prompt refers to.
func (p *Performer) readerPrompt(ctx context.Context, state run.State) (string, []sandbox.Mount, error) {
	templates := map[run.StepKind]string{run.Plan: prompt.Plan, run.Advise: prompt.Advise, run.Answer: prompt.Ask}
	name, simple := templates[state.Pending.Kind]
	if !simple {
		return p.reviewerPrompt(ctx, state)
	}
	data, err := p.promptData(ctx, state, nil)
	if err != nil {
		return "", nil, err
	}
	data.Summary = state.Summary
	if old := state.Superseded; old != nil {
		data.EarlierPlan = old.String()
		if old.Advice != nil {
			data.Blockers = old.Advice.Blockers()
		}
	}
	text, err := prompt.Render(name, state.Terms.Prompts, data)
	return text, nil, err
}

func (p *Performer) reviewerPrompt(ctx context.Context, state run.State) (string, []sandbox.Mount, error) {
	regressions, redOnBase := state.RedChecks()
	data, err := p.promptData(ctx, state, slices.Concat(regressions, redOnBase))
	if err != nil {
		return "", nil, err
	}
	data.Summary = state.Summary
	data.Files = state.Candidate.Files
	data.Flags = state.Flags()
	data.Survivors = state.Survivors()
	if n := len(state.Reviews); n > 0 {
		data.Blockers = state.Reviews[n-1].Blockers()
	}
	for _, finding := range state.Findings {
		if finding.Severity == agent.Note {
			data.Noted = append(data.Noted, finding.Finding)
		}
	}
	data.MayWrite = p.mayWriteToTest(state)
	data.ByPerson = state.Terms.Kind == run.KindReview
	if err := p.describeScreenshots(state, &data); err != nil {
		return "", nil, err
	}

	diff, err := p.writeDiff(ctx, state, state.Pending.Tree)
	if err != nil {
		return "", nil, err
	}
	data.Diff, err = Excerpt(p.deps.Logs, diff, diffLimit, p.deps.Vault)
	if err != nil {
		return "", nil, err
	}
	var mounts []sandbox.Mount
	if len(data.Diff) > diffLimit {
		source := filepath.Join(p.deps.Logs, diff.Name)
		data.DiffFile = diffFile
		if sandbox.Unmounted(p.deps.Sandbox) {
			data.DiffFile = source
		}
		mounts = []sandbox.Mount{{Source: source, Target: data.DiffFile}}
	}
	text, err := prompt.Render(prompt.Review, state.Terms.Prompts, data)
	return text, mounts, err
}

// writeDiff writes how tree differs from the base into a file of the pending step.
func (p *Performer) writeDiff(ctx context.Context, state run.State, tree string) (check.Log, error) {
	return p.writeLog(state, diffExt, func(file io.Writer) error {
		redacted := p.deps.Redactor.Writer(file)
		visible := safetext.Visible(redacted)
		return errors.Join(
			p.deps.Repo.Diff(ctx, visible, state.Terms.Base.Tree, tree),
			visible.Close(),
			redacted.Close(),
		)
	})
}

// promptData gathers what every role is told, with the output of the failed checks.
func (p *Performer) promptData(ctx context.Context, state run.State, failed []check.Result) (prompt.Data, error) {
	terms := state.Terms
	data := prompt.Data{Goal: terms.Task(), Notes: state.Notes, Scope: terms.Scope}
	if state.Pending.Role() == terms.Kind.MainRole() {
		data.Named = terms.Named
	}
	if n := len(state.Unusable); n > 0 {
		data.Unusable = state.Unusable[n-1]
	}
	if plan := state.Plan; plan != nil {
		data.Plan = plan.String()
		if plan.Advice != nil {
			data.Advice = plan.Advice.Findings
		}
	}
	if part := state.Part(); part != nil { // the brief has the plan, and says which step of it to do
		data.Goal, data.Plan = part.Brief(), ""
	}
	for _, i := range state.ChecksToTell() {
		c := terms.Checks[i]
		told := prompt.Check{
			Command:   c.Run,
			Dir:       c.Dir,
			IfChanged: c.Language != "" && c.Dir != "",
			RedOnBase: state.BaseResult(i).Red(),
			Scenarios: scenariosOf(c),
		}
		if checks := state.Checks(); checks != nil {
			told.Result = checks.Results[i].Status
		}
		data.Checks = append(data.Checks, told)
	}
	for _, result := range failed {
		output, err := Excerpt(p.deps.Logs, result.Log, outputLimit/int64(len(failed)), p.deps.Vault)
		if err != nil {
			return data, err
		}
		redOnBase := slices.ContainsFunc(
			data.Checks,
			func(c prompt.Check) bool { return c.Command == result.Command && c.Dir == result.Dir && c.RedOnBase },
		)
		data.Failed = append(
			data.Failed,
			prompt.Check{
				Command:   result.Command,
				Dir:       result.Dir,
				Result:    result.Status,
				Exit:      result.Exit,
				RedOnBase: redOnBase,
				Tests:     run.FailingTests(result),
				Output:    output,
			},
		)
	}
	err := p.addMail(ctx, state, &data)
	if err != nil {
		return data, err
	}
	data.Instructions, err = p.instructions(ctx, state)
	return data, err
}
