package cli

import (
	"context"

	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// decidable reports whether the run has a candidate that the person could accept.
func decidable(r *report.Report) bool {
	return r.Kind == run.KindChange && r.State == run.StatusReady || r.Waivable
}

// decide is the accept screen. It accepts by tree id and message, so only what it showed can land.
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
	if !r.Base.Dirty {
		offer, keys = offer+"  [p]ull request", keys+"p"
	}
	if r.AskForTests() != nil {
		offer, keys = offer+"  ask for [t]ests", keys+"t"
	}
	if r.MayReword() {
		offer, keys = offer+"  [e]dit message", keys+"e"
	}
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
	case 'a', 'p':
		if r.Waivable {
			if text, err = s.readLine(ctx, "reason for the waiver:"); text == "" {
				return false, err
			}
		}
		return s.acceptShown(ctx, r, text, key == 'p')
	case 'e':
		return s.editMessage(ctx, r.ID)
	case 'd':
		return false, s.printDiff(ctx, s.promptScreen(), s.app.History.Diff, r.ID)
	case 'r':
		if text, err = s.readLine(ctx, "what to change:"); text == "" {
			return false, err
		}
		return true, s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.Revise(ctx, r.ID, text, runs.Limits{}, options)
		})
	case 't':
		return true, s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.ReviseWith(ctx, r.ID, runs.Revision{Tests: true}, options)
		})
	case 'o':
		editor, err := s.app.Runs.Editor(nil, s.streams())
		if err != nil {
			return true, err
		}
		return true, s.work(
			ctx,
			func(options runs.Options) (*report.Report, error) { return s.app.Runs.Open(ctx, r.ID, editor, options) },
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

// acceptShown accepts the candidate on screen, and lands it unless that takes a waiver or a branch.
// With pull, it opens a pull request in any case.
// It reports whether the screen is done, which it is not if the person declines to confirm.
func (s *session) acceptShown(
	ctx context.Context,
	shown *report.Report,
	waiver string,
	pull bool,
) (done bool, err error) {
	offer, _ := landing.OfferOf(shown)
	consent := landing.Consent{
		Interactive: s.interactive(),
		Notify:      func(notice string) { s.stdout.line("%s", notice) },
	}
	if unsent := s.unsentWarnings(ctx, offer.Run); offer.NeedsConfirmation() || unsent != nil {
		for _, reason := range append(unsent, offer.Unusual...) {
			s.promptScreen().field("warning", "%s", reason)
		}
		consent.Confirmed, err = s.confirm(ctx, "Accept tree %s of #%s all the same?", run.Short(offer.Tree), offer.Run)
		if !consent.Confirmed {
			return false, err
		}
	}
	if pull {
		consent.Waiver = waiver
		return true, s.requestPull(ctx, offer, consent)
	}
	if offer.NeedsWaiver || offer.NeedsBranch {
		accepted, err := s.app.Runs.AcceptShown(ctx, offer.Run, offer.Shown, waiver)
		if err != nil {
			return true, err
		}
		return true, s.printAccepted(accepted)
	}
	return true, s.printLanding(s.watched(func(options runs.Options) (*report.Report, error) {
		return s.app.Landing.AcceptAndLand(ctx, offer, consent, options.Progress)
	}))
}
