package app

import (
	"context"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (a *App) report(s run.State) *report.Report {
	report := report.Of(s, a.runFiles())
	if s.Opened {
		report.Notices = append(report.Notices, a.editsNotice(s)...)
	}
	return report
}

func (a *App) runFiles() report.Files {
	return report.Files{Dir: a.engine.Dir, Vault: a.vault().Open}
}

// DryRun reports a run that has not started.
func (a *App) DryRun(proposal Draft) (*report.Report, error) {
	state := proposal.State()
	result := a.report(state)
	result.DryRun = true
	result.State = ""
	result.Next = ""
	result.Notices = proposal.Notices
	least, most := proposal.Terms.Calls()
	result.Forecast = &report.Forecast{LeastCalls: least, MostCalls: most}
	for i, part := range state.Assignments() {
		if proposal.Terms.Team != "" {
			break
		}
		var err error
		result.Agents[i].Command, err = proposal.Terms.AsCalled(part.Profile, part.Role).
			CommandLine(part.Role, part.Effort, proposal.Terms.Root)
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// CheckOutputs returns the output of each of a run's checks, passed ones too.
func (a *App) CheckOutputs(ctx context.Context, id string) ([]report.CheckOutput, error) {
	state, err := a.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.runFiles().Outputs(state), nil
}

// Sealed reports whether a run's logs are encrypted.
func (a *App) Sealed(ctx context.Context, id string) (bool, error) {
	state, err := a.load(ctx, id)
	return state.Terms.Sealed, err
}

// ReadScreenshot returns the PNG, after checking its digest and unsealing it.
func (a *App) ReadScreenshot(shot report.Screenshot) ([]byte, error) {
	return a.runFiles().Screenshot(shot)
}

// Timeline returns a run's history, oldest first.
func (a *App) Timeline(ctx context.Context, id string) ([]report.Moment, error) {
	id, err := a.runID(ctx, id)
	if err != nil {
		return nil, err
	}
	var timeline report.Timeline
	if err := a.engine.Replay(ctx, id, timeline.Visit); err != nil {
		return nil, err
	}
	questions, err := a.engine.Questions(ctx, id)
	return timeline.With(questions), err
}
