package cli

import (
	"context"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// decidable reports whether the run has a candidate that the person could accept.
func decidable(r *report.Report) bool {
	return r.Kind == run.KindChange && r.State == run.StatusReady || r.Waivable
}

// decide is the accept screen. It accepts by tree id, so only what it showed can land.
func (s *session) decide(ctx context.Context, r *report.Report) error {
	s.exit = r.Exit()
	printSummary(s.promptScreen(), r)
	accept := "[a]ccept and commit"
	switch {
	case r.Waivable:
		accept = "[a]ccept with a waiver"
	case r.Base.Dirty:
		accept = "[a]ccept and apply"
	case r.Base.Branch == "":
		accept = "[a]ccept"
	}
	offer, keys := accept+"  [d]iff  [r]evise  [o]pen  [x] reject", "adroxq"
	if !decidable(r) { // the person has switched to a rival that cannot be accepted
		offer, keys = "[d]iff", "dq"
	}
	if r.Race != nil {
		offer, keys = offer+"  [n]ext", keys+"n"
	}
	for {
		key, err := s.pressKey(ctx, offer+"  [q] later", keys)
		if err != nil {
			return err
		}
		if done, err := s.act(ctx, r, key); done || err != nil {
			return err
		}
	}
}

// act does what a key of the accept screen asks for, and reports whether the screen is done.
func (s *session) act(ctx context.Context, r *report.Report, key byte) (done bool, err error) {
	var text string
	switch key {
	case 'a':
		if r.Waivable {
			if text, err = s.readLine(ctx, "reason for the waiver:"); text == "" {
				return false, err
			}
		}
		return true, s.acceptAndCommit(ctx, r, text)
	case 'd':
		return false, s.printDiff(ctx, s.promptScreen(), s.app.Diff, r.ID)
	case 'r':
		if text, err = s.readLine(ctx, "what to change:"); text == "" {
			return false, err
		}
		return true, s.work(ctx, func(progress app.Progress) (*report.Report, error) {
			return s.app.Revise(ctx, r.ID, text, app.Limits{}, progress)
		})
	case 'o':
		editor, err := s.app.Editor(nil, s.streams())
		if err != nil {
			return true, err
		}
		return true, s.work(
			ctx,
			func(progress app.Progress) (*report.Report, error) { return s.app.Open(ctx, r.ID, editor, progress) },
		)
	case 'n':
		return true, s.showRival(ctx, r.Race.NextRival())
	case 'x':
		if r.Race != nil {
			return true, s.rejectRival(ctx, r)
		}
		return true, s.reject(ctx, r.ID, "")
	default:
		s.stdout.line("next: %s", r.Next)
		return true, nil
	}
}

func (s *session) acceptAndCommit(ctx context.Context, shown *report.Report, waiver string) error {
	report, err := s.app.Accept(ctx, shown.ID, shown.Candidate.Tree, waiver)
	if err != nil {
		return err
	}
	if report.Refused || shown.Waivable || shown.Base.Branch == "" && !shown.Base.Dirty {
		return s.printAccepted(report)
	}
	for _, notice := range report.Notices {
		s.stdout.line("%s", notice)
	}
	return s.land(ctx, shown.ID, app.LandRequest{Commit: !shown.Base.Dirty, Apply: shown.Base.Dirty})
}
