package web

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/app/review"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// shown returns the tree and the message that the form was drawn for, if both still hold.
// The acceptance does not compare an empty field, so a form must name both.
func (a runAction) shown() (runs.Shown, error) {
	if err := a.requireTreeOnScreen(); err != nil {
		return runs.Shown{}, err
	}
	state, err := a.app.History.Load(a.ctx, a.run.ID)
	if err != nil {
		return runs.Shown{}, err
	}
	message, err := base64.RawURLEncoding.DecodeString(a.field("message"))
	if err != nil || a.run.Candidate != nil && a.run.Candidate.Message != "" && !state.HasMessage(string(message)) {
		return runs.Shown{}, fault.New(fault.CandidateChanged,
			"the commit message of run %s changed after this page showed it, so nothing was done", a.run.ID).
			Then("read the new message first")
	}
	return runs.Shown{Tree: a.field("tree"), Message: string(message)}, nil
}

// offer returns what was on screen, and the person's answer to it. Nothing may ask on the server's terminal.
func (a runAction) offer() (landing.Offer, landing.Consent, error) {
	shown, err := a.shown()
	if err != nil {
		return landing.Offer{}, landing.Consent{}, err
	}
	offer, ok := landing.OfferOf(a.run)
	if !ok && a.run.Landed == nil {
		err = fault.New(fault.WrongState, "run %s is %s now, so nothing was accepted", a.run.ID, a.run.State).
			ThenDo(fault.VerbStatus.On(a.run.ID))
	}
	if ok {
		err = a.requireCommentsSettled()
	}
	offer.Run, offer.Shown = a.run.ID, shown
	return offer, landing.Consent{
		Confirmed:   a.field("confirmed") == digestOf(offer.Unusual...),
		Waiver:      a.field("waiver"),
		Branch:      strings.TrimSpace(a.field("branch")),
		Rebase:      a.field("rebase") != "",
		PullOptions: landing.PullOptions{Draft: a.field("draft") != "", WithUnpushed: a.field("with-unpushed") != ""},
	}, err
}

// requireCommentsSettled refuses while the run has unsent comments, unless the person has chosen to go ahead.
func (a runAction) requireCommentsSettled() error {
	unsent, err := a.app.Review.Unsent(a.ctx, a.run.ID)
	if err != nil || unsent == 0 || a.field("unsent") != "" {
		return err
	}
	return fault.New(fault.NotPermitted, "%s", review.UnsentWarning(unsent)).
		Then("send them first, or go ahead without them")
}

// refuseLanded tells the slower of two tabs that there is nothing left to do.
func (a runAction) refuseLanded() error {
	if a.run.Landed == nil {
		return nil
	}
	return fault.New(fault.WrongState, "run %s has already landed %s", a.run.ID, report.LandedLine(a.run.Landed)).
		ThenDo(fault.VerbStatus.On(a.run.ID))
}

// land accepts the candidate, and brings it to where the form says.
func (a runAction) land() error {
	offer, consent, err := a.offer()
	if err := cmp.Or(a.refuseLanded(), err); err != nil {
		return err
	}
	switch a.field("where") {
	case "branch":
		if consent.Branch == "" {
			return fault.New(fault.InvalidInput, "the branch has no name").Then("type its name")
		}
	case "files":
		offer.Apply, consent.Branch = true, ""
	case "nowhere":
		result, err := a.app.Landing.AcceptOffer(a.ctx, offer, consent)
		return a.outcome(result, err, "is accepted")
	default:
		consent.Branch = ""
	}
	var notices []string
	consent.Notify = func(notice string) { notices = append(notices, notice) }
	result, err := a.app.Landing.AcceptAndLand(a.ctx, offer, consent, a)
	return a.landed(result, err, notices)
}

func (a runAction) requestPull() error {
	offer, consent, err := a.offer()
	if err != nil {
		return err
	}
	var notices []string
	consent.Notify = func(notice string) { notices = append(notices, notice) }
	result, err := a.app.Landing.AcceptAndRequest(a.ctx, offer, consent, a)
	return a.landed(result, err, notices)
}

// landed answers with the result of a landing, and the notices of the acceptance before it.
func (a runAction) landed(result *report.Report, err error, notices []string) error {
	if err != nil {
		return err
	}
	if result.Refused || result.Landed == nil {
		return cmp.Or(result.Fault(), fault.New(fault.LandFailed, "the run is %s", result.State))
	}
	result.Notices = append(notices, result.Notices...)
	return a.outcome(result, nil, "landed "+report.LandedLine(result.Landed))
}

// previewUndo answers with what an undo would do. It is a POST because it holds the run, and records a refusal.
func (a runAction) previewUndo() error {
	result, err := a.app.Landing.Undo(a.ctx, a.run.ID, landing.UndoRequest{})
	if err != nil || result.Refused {
		return a.outcome(result, err, "")
	}
	preview := result.Notices[len(result.Notices)-1]
	if _, effect, found := strings.Cut(preview, " would "); found { // what comes before names a flag
		preview = "This would " + effect + "."
	}
	return a.reply(reply{Notice: preview})
}

func (a runAction) undo() error {
	committed := a.run.State == run.StatusLanded && a.run.Landed.Commit != ""
	result, err := a.app.Landing.Undo(a.ctx, a.run.ID, landing.UndoRequest{Commit: committed, Apply: !committed})
	return a.outcome(result, err, "is undone")
}
