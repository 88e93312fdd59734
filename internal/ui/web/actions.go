package web

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (s *Server) actionRoutes() []route {
	const post = "POST /runs/{id}/actions/"
	u := &underway{}
	return []route{
		{pattern: "GET /runs/{id}/actions", handle: u.showActions},
		{pattern: post + "land", handle: u.onRun("Landing", runAction.land)},
		{pattern: post + "pull-request", handle: u.onRun("Opening a pull request", runAction.requestPull)},
		{pattern: post + "preview-undo", handle: u.onRun("Finding what an undo would do", runAction.previewUndo)},
		{pattern: post + "undo", handle: u.onRun("Undoing the landing", runAction.undo)},
		{pattern: post + "message", handle: u.onRun("Saving the commit message", runAction.reword)},
		{pattern: post + "reject", handle: u.onRun("Rejecting", runAction.reject)},
		{pattern: post + "resume", handle: u.onRun("Resuming", runAction.resume)},
		{pattern: post + "resolve", handle: u.onRun("Merging onto the branch", runAction.resolve)},
		{pattern: post + "drop", handle: u.onRun("Dropping", runAction.drop)},
		{pattern: post + "restore", handle: u.onRun("Restoring", runAction.restore)},
	}
}

// An actionsView is what a person can do with a run, from a page that shows one of its trees.
type actionsView struct {
	*report.Report
	// OnScreen is the tree whose diff the page shows.
	OnScreen string
	// ReadMessage is the digest of the commit message that the person had before them. Like the
	// tree it stays through live updates, so that no update changes what a click accepts.
	ReadMessage string
	Status      actionStatus
}

// Actions is the data of the review page's slots for the actions and the commit message.
// The page's own report may be about an earlier tree, so the run is read as it stands.
func (p *reviewPage) Actions() (actionsView, error) {
	current, err := p.app.History.Status(p.ctx, p.ID)
	if err != nil {
		return actionsView{}, err
	}
	return actionsView{Report: current, OnScreen: p.Tree, ReadMessage: draftDigest(current)}, nil
}

// showActions answers with the live parts of the review page that act on the run.
func (u *underway) showActions(r *request) error {
	current, err := r.app.History.Status(r.ctx, r.PathValue("id"))
	if err != nil {
		return err
	}
	return r.fragment("actions-parts", actionsView{
		Report: current, OnScreen: r.field("tree"), ReadMessage: r.field("read"),
		Status: u.status(current.ID),
	})
}

func digestOf(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

func draftDigest(r *report.Report) string {
	if r.Candidate == nil {
		return digestOf()
	}
	return digestOf(r.Candidate.DraftMessage)
}

// Live is the address from which the parts are updated.
func (v actionsView) Live() string {
	return "/runs/" + v.ID + "/actions?" + url.Values{"tree": {v.OnScreen}, "read": {v.ReadMessage}}.Encode()
}

// To is the address of an action.
func (v actionsView) To(action string) string { return "/runs/" + v.ID + "/actions/" + action }

// Current reports whether the page shows the run's candidate.
func (v actionsView) Current() bool { return v.OnScreen == v.Tree() }

// MessageDigest is what ReadMessage becomes once the person has read the message as it is now.
func (v actionsView) MessageDigest() string { return draftDigest(v.Report) }

// MessageChanged reports whether the commit message was changed elsewhere, and could still be committed.
func (v actionsView) MessageChanged() bool {
	return v.MayReword() && v.ReadMessage != v.MessageDigest()
}

// EncodedMessage is the message for a form's field, in which a browser would change some bytes of plain text.
func (v actionsView) EncodedMessage() string {
	return base64.RawURLEncoding.EncodeToString([]byte(v.Candidate.Message))
}

// MessageAdded is what the hooks and the trailers add below the editable text.
// It is the whole message if they changed that text too.
func (v actionsView) MessageAdded() string {
	return strings.TrimSpace(strings.TrimPrefix(v.Candidate.Message, v.Candidate.DraftMessage))
}

// MessageRewritten reports whether a hook changed the editable text itself.
func (v actionsView) MessageRewritten() bool {
	return !strings.HasPrefix(v.Candidate.Message, v.Candidate.DraftMessage)
}

// MessageRows is the height of the message's field.
func (v actionsView) MessageRows() int { return strings.Count(v.Candidate.DraftMessage, "\n") + 2 }

// Offer is nil unless the candidate on screen can be accepted or landed now.
func (v actionsView) Offer() *landing.Offer {
	offer, ok := landing.OfferOf(v.Report)
	if !ok || !v.Current() || v.MessageChanged() {
		return nil
	}
	return &offer
}

// UnusualDigest names what a confirmation covers.
func (v actionsView) UnusualDigest() string { return digestOf(v.Offer().Unusual...) }

// NeedsConsent reports whether accepting takes a waiver or a confirmation.
func (v actionsView) NeedsConsent() bool {
	return v.Offer().NeedsWaiver || v.Offer().NeedsConfirmation()
}

// Moved reports whether the run's branch has moved, and the candidate merges with it.
func (v actionsView) Moved() bool { return v.Merge == report.MergeClean }

// LandLabel says all that the main button does.
func (v actionsView) LandLabel() string {
	offer, verb := v.Offer(), "land"
	if offer.Apply {
		verb = "apply"
	}
	switch {
	case offer.NeedsWaiver:
		return "Waive and " + verb
	case !offer.Accepted:
		return "Accept and " + verb
	case offer.Apply:
		return "Apply"
	}
	return "Land"
}

// InConflict reports whether the candidate on screen conflicts with its branch.
func (v actionsView) InConflict() bool { return v.Current() && v.Merge == report.MergeConflict }

// Open reports whether the run has halted, and has not ended.
func (v actionsView) Open() bool {
	return !v.State.AtWork() && v.State != run.StatusLanded && v.State != run.StatusRejected
}

// MayReject is false for an answer, which has nothing to reject.
func (v actionsView) MayReject() bool {
	return v.Current() && v.Open() && (v.Kind == run.KindChange || v.State != run.StatusReady)
}

// MayResume reports whether the run has halted before its end, and needs no answer to go on.
func (v actionsView) MayResume() bool {
	return len(v.Choices) == 0 && (v.State == run.StatusStopped || v.State == run.StatusFailed ||
		v.State == run.StatusWaiting && !v.Waivable && v.Code != fault.AnswerNeeded)
}

// MayDrop reports whether parts of the tree on screen can be taken out.
func (v actionsView) MayDrop() bool {
	return v.Current() && v.Open() && v.Kind == run.KindChange && v.Candidate != nil
}

// MayRestore reports whether another tree can become the candidate.
func (v actionsView) MayRestore() bool { return v.Open() || v.State == run.StatusRejected }

// MayPublish reports whether the run has landed on a branch of its own, which has no pull request yet.
func (v actionsView) MayPublish() bool {
	landed := v.Landed
	return v.Current() && landed != nil && v.Undone == nil && landed.Commit != "" && landed.PullRequest == "" &&
		landed.Branch != v.Base.Branch
}

// LandedLine says where the change went. The pull request is left out, since it is drawn as a link.
func (v actionsView) LandedLine() string {
	landed := *v.Landed
	landed.PullRequest = ""
	return report.LandedLine(&landed)
}

// Versions lists the run's trees, newest first, unless the candidate is the only one.
func (v actionsView) Versions() []report.Version {
	if len(v.Candidates) == 1 && v.Candidates[0].Current {
		return nil
	}
	versions := slices.Clone(v.Candidates)
	slices.Reverse(versions)
	return versions
}
