package history

import (
	"context"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Report describes a state from the journal and the files of its run.
func (svc *Service) Report(s run.State) *report.Report {
	undone := report.UndoneOf(s)
	report := report.Of(s, svc.runFiles())
	report.Undone = undone
	if s.Opened {
		report.Notices = append(report.Notices, svc.editsNotice(s)...)
	}
	return report
}

func (svc *Service) runFiles() report.Files {
	return report.Files{Dir: svc.Engine().Dir, Vault: svc.VaultStore().Open}
}

// CheckOutputs returns the output of each of a run's checks, passed ones too.
func (svc *Service) CheckOutputs(ctx context.Context, id string) ([]report.CheckOutput, error) {
	state, err := svc.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	return svc.runFiles().Outputs(state), nil
}

// Sealed reports whether a run's logs are encrypted.
func (svc *Service) Sealed(ctx context.Context, id string) (bool, error) {
	state, err := svc.Load(ctx, id)
	return state.Terms.Sealed, err
}

// ReadScreenshot returns the PNG, after checking its digest and unsealing it.
func (svc *Service) ReadScreenshot(shot report.Screenshot) ([]byte, error) {
	return svc.runFiles().Screenshot(shot)
}

// Timeline returns a run's history, oldest first.
func (svc *Service) Timeline(ctx context.Context, id string) ([]report.Moment, error) {
	id, err := svc.RunID(ctx, id)
	if err != nil {
		return nil, err
	}
	var timeline report.Timeline
	if err := svc.Engine().Replay(ctx, id, timeline.Visit); err != nil {
		return nil, err
	}
	questions, err := svc.Engine().Questions(ctx, id)
	return timeline.With(questions), err
}
