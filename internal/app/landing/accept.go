package landing

import (
	"context"
	"fmt"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// An Offer is a candidate that a person was shown, with what they must give before it lands.
type Offer struct {
	Run string
	runs.Shown
	// Accepted means that only the landing is left.
	Accepted bool
	// Apply means that the change goes into the working files, since the run did not start from a commit.
	Apply bool
	// NeedsWaiver means that the person must give a reason, and NeedsBranch the branch to commit on.
	NeedsWaiver, NeedsBranch bool
	// Unusual lists what the person should know before they accept.
	Unusual []string
}

// OfferOf returns the offer of a report's candidate, or false if that cannot land now.
func OfferOf(r *report.Report) (Offer, bool) {
	accepted := r.State == run.StatusAccepted
	if r.Kind != run.KindChange || r.Candidate == nil || r.State != run.StatusReady && !accepted && !r.Waivable {
		return Offer{}, false
	}
	offer := Offer{
		Run:         r.ID,
		Shown:       runs.Shown{Tree: r.Candidate.Tree, Message: r.Candidate.Message},
		Accepted:    accepted,
		Apply:       r.Base.Dirty,
		NeedsWaiver: r.Waivable && !accepted,
		NeedsBranch: !r.Base.Dirty && r.Base.Branch == "",
	}
	for _, flag := range r.Flags {
		offer.Unusual = append(offer.Unusual, flag.Code+": "+flag.Message)
	}
	for _, s := range r.Switches {
		offer.Unusual = append(offer.Unusual, fmt.Sprintf("%s took over from %s as %s", s.To, s.From, s.Role))
	}
	offer.Unusual = append(offer.Unusual, r.Warnings...)
	return offer, true
}

// NeedsConfirmation reports whether one key is too little to land the candidate. That is so for an unusual
// one, unless the person has accepted it before or gives a waiver now.
func (o Offer) NeedsConfirmation() bool { return len(o.Unusual) > 0 && !o.Accepted && !o.NeedsWaiver }

// A Consent is a person's answer to an Offer.
type Consent struct {
	// Confirmed means that they said yes to what is unusual.
	Confirmed bool
	Waiver    string
	// Branch is the one to commit on, or "" for the run's own.
	Branch string
	// Rebase allows a merge onto a base that has moved.
	Rebase bool
	// PullOptions are for AcceptAndRequest.
	PullOptions
	// Interactive lets a signer ask on the terminal.
	Interactive bool
	// Notify, which may be nil, is told what the acceptance did to any rivals, before the landing begins.
	Notify func(notice string)
}

// AcceptAndLand accepts the offered tree and commits or applies it. It accepts even what is accepted
// already, since that refuses any other tree or message. A refusal of either half comes back in the report.
func (svc *Service) AcceptAndLand(
	ctx context.Context,
	offer Offer,
	consent Consent,
	progress runs.Progress,
) (*report.Report, error) {
	if accepted, err := svc.AcceptOffer(ctx, offer, consent); err != nil || accepted.Refused {
		return accepted, err
	}
	return svc.Land(ctx, offer.Run, Request{
		Commit:      !offer.Apply,
		Apply:       offer.Apply,
		Branch:      consent.Branch,
		Rebase:      consent.Rebase,
		Interactive: consent.Interactive,
	}, progress)
}

// AcceptOffer accepts the offered tree and message, if the consent covers them. It lands nothing.
func (svc *Service) AcceptOffer(ctx context.Context, offer Offer, consent Consent) (*report.Report, error) {
	if offer.NeedsConfirmation() && !consent.Confirmed {
		return nil, fault.New(fault.NotPermitted,
			"run %s is unusual, so landing it needs your confirmation", offer.Run).
			ThenDo(fault.VerbStatus.On(offer.Run))
	}
	accepted, err := svc.Runs.AcceptShown(ctx, offer.Run, offer.Shown, consent.Waiver)
	if err != nil || accepted.Refused {
		return accepted, err
	}
	if consent.Notify != nil {
		for _, notice := range accepted.Notices {
			consent.Notify(notice)
		}
	}
	return accepted, nil
}
