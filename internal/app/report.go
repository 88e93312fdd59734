package app

import (
	"context"

	"github.com/landrail/landrail/internal/loop"
	"github.com/landrail/landrail/internal/runreport"
)

func (a *App) report(s loop.State) *runreport.Report {
	report := runreport.Of(s, a.runFiles())
	if s.Opened {
		report.Notices = append(report.Notices, a.editsNotice(s)...)
	}
	return report
}

func (a *App) runFiles() runreport.Files {
	return runreport.Files{Dir: a.engine.Dir, Vault: a.vault().Open}
}

// DryRun reports a run that has not started.
func (a *App) DryRun(proposal Proposal) (*runreport.Report, error) {
	state := proposal.State()
	report := a.report(state)
	report.DryRun, report.State, report.Next, report.Notices = true, "", "", proposal.Notices
	least, most := proposal.Terms.Calls()
	report.Forecast = &runreport.Forecast{LeastCalls: least, MostCalls: most}
	for i, part := range state.Parts() {
		if proposal.Terms.Team != "" {
			break
		}
		var err error
		if report.Agents[i].Command, err = proposal.Terms.AsCalled(part.Profile, part.Role).CommandLine(part.Role, part.Effort, proposal.Terms.Root); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// CheckOutputs returns the output of each of a run's checks, passed ones too.
func (a *App) CheckOutputs(ctx context.Context, id string) ([]runreport.CheckOutput, error) {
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
func (a *App) ReadScreenshot(shot runreport.Screenshot) ([]byte, error) {
	return a.runFiles().Screenshot(shot)
}

// Timeline returns a run's history, oldest first.
func (a *App) Timeline(ctx context.Context, id string) ([]runreport.Moment, error) {
	id, err := a.runID(ctx, id)
	if err != nil {
		return nil, err
	}
	var timeline runreport.Timeline
	if err := a.engine.Replay(ctx, id, timeline.Visit); err != nil {
		return nil, err
	}
	questions, err := a.engine.Questions(ctx, id)
	return timeline.With(questions), err
}
