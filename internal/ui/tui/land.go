package tui

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// acceptActions offer to land the candidate on screen. They first ask for whatever its offer needs.
func (m *model) acceptActions(r *report.Report) []action {
	offer, ok := landing.OfferOf(r)
	if !ok {
		return nil
	}
	what, verb := "tree "+run.Short(offer.Tree)+" of #"+r.ID, "land"
	if offer.Apply {
		verb = "apply"
	}
	withConsent := func(next func(landing.Offer, landing.Consent) tea.Cmd) func() tea.Cmd {
		return func() tea.Cmd {
			switch {
			case offer.NeedsWaiver:
				m.ask(&prompt{
					title:   "Why " + verb + " " + what + " all the same?",
					reasons: append([]string{r.Message}, offer.Unusual...),
					submit:  func(reason string) tea.Cmd { return next(offer, landing.Consent{Waiver: reason}) },
				})
				return nil
			case offer.NeedsConfirmation():
				return m.confirm("Accept and "+verb+" "+what+"?", offer.Unusual, func() tea.Cmd {
					return next(offer, landing.Consent{Confirmed: true})
				})
			}
			return next(offer, landing.Consent{})
		}
	}
	label := verb
	switch {
	case offer.NeedsWaiver:
		label = "waive and " + verb
	case !offer.Accepted:
		label = "accept and " + verb
	}
	var pull []action
	if m.tab != historyTab { // there p pins a run, and must never publish it
		pull = []action{{key: "p", label: "pull request", do: withConsent(m.requestPull)}}
	}
	switch {
	case offer.Apply:
		return []action{{key: "a", label: label, do: withConsent(m.land)}}
	case offer.NeedsBranch:
		return append([]action{{key: "a", label: label, do: withConsent(m.landOnBranch)}}, pull...)
	}
	return append([]action{
		{key: "a", label: label, do: withConsent(m.land)},
		{key: "b", label: "on a branch", do: withConsent(m.landOnBranch)},
	}, pull...)
}

func (m *model) requestPull(offer landing.Offer, consent landing.Consent) tea.Cmd {
	do := func(ctx context.Context, a *app.App) result {
		rep, err := a.Landing.AcceptAndRequest(ctx, offer, consent, nil)
		if err == nil && !rep.Refused && rep.Landed != nil {
			return outcome(rep, nil, "landed "+report.LandedLine(rep.Landed))
		}
		if err == nil {
			err = cmp.Or(rep.Fault(), fault.New(fault.LandFailed, "the run is %s", rep.State))
		}
		return result{text: "the pull request of #" + offer.Run + " is not complete", err: err}
	}
	return m.perform(operation{subject: offer.Run, label: "opening a pull request for #" + offer.Run, do: do})
}

func (m *model) landOnBranch(offer landing.Offer, consent landing.Consent) tea.Cmd {
	m.ask(&prompt{
		title: "Land tree " + run.Short(offer.Tree) + " of #" + offer.Run + " on which branch?",
		submit: func(branch string) tea.Cmd {
			consent.Branch = branch
			return m.land(offer, consent)
		},
	})
	return nil
}

func (m *model) land(offer landing.Offer, consent landing.Consent) tea.Cmd {
	do := func(ctx context.Context, a *app.App) result {
		rep, err := a.Landing.AcceptAndLand(ctx, offer, consent, nil) // the journal shows the progress
		if err == nil && !rep.Refused && rep.Landed != nil {
			return outcome(rep, nil, "landed "+report.LandedLine(rep.Landed))
		}
		if err == nil {
			err = cmp.Or(rep.Fault(), fault.New(fault.LandFailed, "the run is %s", rep.State))
		}
		r := result{text: "#" + offer.Run + " has not landed", err: err}
		why := fault.From(err)
		if why.Code == fault.BaseMoved && !consent.Rebase && why.Action != nil && why.Action.Has("--rebase") {
			r.then = func() tea.Cmd { return m.offerRebase(offer, consent, why.Message) }
		}
		return r
	}
	return m.perform(operation{subject: offer.Run, label: "landing #" + offer.Run, do: do})
}

func (m *model) offerRebase(offer landing.Offer, consent landing.Consent, why string) tea.Cmd {
	m.notice = notice{}
	consent.Rebase = true
	return m.confirm("Rebase #"+offer.Run+", run the checks again and land?", []string{why}, func() tea.Cmd {
		return m.land(offer, consent)
	})
}
