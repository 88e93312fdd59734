// Package attest builds the statement of a run's evidence from its record. It signs nothing.
package attest

import (
	"context"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/evidence"
)

// Run describes a run whose landing has begun. A text that the redactor would change is left out.
func Run(
	ctx context.Context,
	runs *engine.Engine,
	state run.State,
	redactor *redact.Redactor,
) (record evidence.Run, err error) {
	r := runReader{engine: runs, state: state, redactor: redactor}
	record = r.outline()
	record.Calls, record.Decisions, err = r.history(ctx)
	if err != nil {
		return record, err
	}
	record.Team, err = r.signedSteps(ctx)
	return record, err
}

// A runReader reads one run.
type runReader struct {
	engine   *engine.Engine
	state    run.State
	redactor *redact.Redactor
}

// portable returns the text if it may leave the machine, and "" otherwise.
func (r runReader) portable(text string) string {
	if r.redactor.String(text) != text {
		return ""
	}
	return evidence.Portable(text)
}

// outline copies field by field, since the run's own types are full of paths.
func (r runReader) outline() evidence.Run {
	state := r.state
	terms := state.Terms
	record := evidence.Run{
		Run:        state.Run,
		GoalDigest: textDigest(terms.Goal),
		Commit:     state.Landing.Commit,
		Base:       evidence.Base{Commit: terms.Base.Commit, Tree: terms.Base.Tree, Dirty: terms.Base.Dirty},
		Trees:      evidence.Trees{Accepted: state.Acceptance.Tree, Landed: state.Landing.Tree},
		View: evidence.View{
			Excluded:      append([]string{}, state.Excluded[:min(len(state.Excluded), evidence.MaxExcluded)]...),
			ExcludedCount: len(state.Excluded),
			ChecksRead:    slices.Concat(terms.View.ChecksRead, check.Names(terms.Allowed, check.Fixture)),
			History:       terms.View.History,
		},
		Sandbox: evidence.Sandbox{
			Backend:     terms.Sandbox,
			Permissions: terms.Posture.Permissions,
			Approval:    terms.Posture.Approval,
			InPlace:     terms.InPlace,
		},
		Checks: []evidence.Check{},
		Flags:  []string{},
	}
	checked := state.Checks()
	if merge := state.Rebased; merge != nil && merge.Candidate.Tree == state.Landing.Tree &&
		state.Landing.Tree != state.Acceptance.Tree {
		record.Rebase = &evidence.Base{Commit: merge.Onto.Commit, Tree: merge.Onto.Tree, Dirty: merge.Onto.Dirty}
		checked = &run.Checked{Tree: merge.Candidate.Tree, Results: merge.Results}
	}
	if batch := state.Landing.Batch; batch != nil {
		record.Batch = batch.Runs
		if state.Landing.Tree != state.Acceptance.Tree {
			checked.Tree = batch.Tree
		}
	}
	if checked != nil {
		for i, result := range checked.Results[:min(len(checked.Results), len(terms.Checks))] {
			c := terms.Checks[i]
			record.Checks = append(record.Checks, evidence.Check{
				Name:          r.portable(c.Name),
				Command:       r.portable(c.Run),
				CommandDigest: textDigest(c.Run),
				BrowserDigest: c.Browser.Digest(),
				Result:        string(result.Status),
				Base:          string(state.BaseResult(i)),
				LogDigest:     logDigest(result.Log),
			})
			if result.Status != check.Skipped && c.Kind() != config.HookCheck {
				record.Trees.Tested = checked.Tree
			}
		}
	}
	if review := state.Review(); review != nil {
		blockers := len(review.Blockers())
		record.Trees.Reviewed = review.Tree
		record.Review = evidence.Review{
			Agent: review.Agent, Verdict: review.Verdict.Verdict, Independent: review.Independent,
			Blockers: blockers, Notes: len(review.Findings) - blockers,
		}
	}
	word, _ := state.Assurance()
	record.Assurance = string(word)
	for _, flag := range state.Flags() {
		record.Flags = append(record.Flags, flag.Code)
	}
	return record
}

// history lists the run's calls and decisions, in order.
func (r runReader) history(ctx context.Context) (calls []evidence.Call, decisions []evidence.Decision, err error) {
	var before run.State
	var seats []run.Seat // of the last step
	err = r.engine.Replay(ctx, r.state.Run, func(at time.Time, event run.Event, state run.State) {
		decision := evidence.Decision{At: at.UTC()}
		switch event := event.(type) {
		case run.Began:
			seats = event.Step.Seats
			for _, name := range event.Step.Agents() {
				profile := state.Terms.Roles.Agent(name).Profile
				calls = append(calls, evidence.Call{
					Role:          string(event.Step.Role()),
					Agent:         profile.Name,
					Adapter:       profile.Adapter,
					Vendor:        r.portable(profile.Vendor),
					ProfileDigest: profile.Digest(),
				})
			}
			if event.Step.Kind == run.Edit {
				decision.Kind, decision.Tree = "edited", event.Step.Tree
			}
		case run.Called:
			if len(calls) > 0 {
				call := &calls[len(calls)-1]
				if event.Seat != nil {
					call = &calls[len(calls)-len(seats)+slices.Index(seats, *event.Seat)]
				}
				call.Model, call.TranscriptDigest = r.portable(event.Outcome.Model), logDigest(event.Transcript)
			}
		case run.Decided:
			decision.Kind, decision.ByPolicy = event.Choice, event.ByPolicy
			if event.To != nil {
				decision.Choice = event.To.Profile.Name
			}
		case run.Resumed:
			decision.Kind = "resumed"
		case run.Revised:
			decision.Kind = "revised"
			decision.Tree = before.Candidate.Tree
			decision.TextDigest = textDigest(event.Note)
		case run.Steered:
			decision.Kind, decision.TextDigest = "steered", textDigest(event.Note)
		case run.Accepted:
			decision.Kind, decision.Tree = "accepted", event.Tree
			if event.Waiver != "" {
				decision.Kind, decision.TextDigest = evidence.Waived, textDigest(event.Waiver)
			}
		case run.Landing:
			decision.Kind, decision.Tree = "land", event.Tree
		}
		before = state
		if decision.Kind != "" {
			decisions = append(decisions, decision)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	questions, err := r.engine.Journal.Questions(ctx, r.state.Run)
	for _, q := range questions {
		if q.Answer != "" {
			decisions = append(
				decisions,
				evidence.Decision{
					At:         q.Closed.UTC(),
					Kind:       "answered",
					Choice:     r.portable(q.Answer),
					TextDigest: textDigest(q.Subject),
				},
			)
		}
	}
	slices.SortStableFunc(decisions, func(a, b evidence.Decision) int { return a.At.Compare(b.At) })
	return calls, decisions, err
}

func textDigest(text string) string { return checksum.Of([]byte(text)) }

func logDigest(log check.Log) string {
	if log.SHA256 == "" {
		return ""
	}
	return "sha256:" + log.SHA256
}
