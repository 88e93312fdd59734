package web

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// reword replaces only the message that the person has read, so that one tab cannot lose another's edit.
func (a runAction) reword() error {
	if a.field("read") != draftDigest(a.run) {
		return fault.New(fault.CandidateChanged,
			"the commit message of run %s was changed elsewhere, so yours was not saved", a.run.ID).
			Then("read the other message, then save again")
	}
	text := a.field("text")
	result, err := a.app.Runs.Reword(a.ctx, a.run.ID, runs.Rewording{Text: &text}, runs.Options{Progress: a})
	if err != nil || result.Refused {
		return a.outcome(result, err, "")
	}
	notices := append([]string{"#" + result.ID + " has your commit message"}, result.Notices...)
	return a.json(struct {
		reply
		Read string `json:"read"`
	}{reply{Notice: safetext.Text(strings.Join(notices, "\n"))}, draftDigest(result)})
}

func (a runAction) reject() error {
	if err := a.requireTreeOnScreen(); err != nil {
		return err
	}
	result, err := a.app.Runs.Reject(a.ctx, a.run.ID, a.field("note"))
	return a.outcome(result, err, "is rejected")
}

func (a runAction) resume() error {
	limits, err := a.newLimits()
	if err != nil {
		return err
	}
	result, err := a.app.Runs.Resume(a.ctx, a.run.ID, limits, runs.Options{Detach: true})
	return a.outcome(result, err, "continues")
}

// newLimits reads the limits that were filled in.
func (a runAction) newLimits() (limits runs.Limits, err error) {
	dollars := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	if limits.MaxCalls, err = parsedField(a.request, "calls", strconv.Atoi); err != nil {
		return limits, err
	}
	if limits.MaxFixes, err = parsedField(a.request, "fixes", strconv.Atoi); err != nil {
		return limits, err
	}
	if limits.MaxCostUSD, err = parsedField(a.request, "dollars", dollars); err != nil {
		return limits, err
	}
	limits.MaxTime, err = parsedField(a.request, "time", time.ParseDuration)
	return limits, err
}

// parsedField returns nil for an empty field.
func parsedField[T any](r *request, name string, parse func(string) (T, error)) (*T, error) {
	text := strings.TrimSpace(r.field(name))
	if text == "" {
		return nil, nil
	}
	value, err := parse(text)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%.40q is no limit of %s", text, name).
			Then("give a number, or a time such as 90m")
	}
	return &value, nil
}

func (a runAction) resolve() error {
	if err := a.requireTreeOnScreen(); err != nil {
		return err
	}
	result, err := a.app.Runs.Resolve(a.ctx, a.run.ID, runs.Limits{}, runs.Options{Detach: true})
	// The page stays, since the next tree has conflict markers until the implementer is done.
	return a.outcome(result, err, "is resolving its conflicts")
}

func (a runAction) drop() error {
	if err := a.requireTreeOnScreen(); err != nil {
		return err
	}
	var parts struct {
		Paths []string
		Hunks []repo.Hunk
	}
	if err := json.Unmarshal([]byte(a.field("parts")), &parts); err != nil {
		return fault.New(fault.InvalidInput, "the parts to drop cannot be read: %w", err).Then("reload the page")
	}
	drop := runs.Drop{Paths: history.Paths{Names: parts.Paths}, Hunks: parts.Hunks, Tree: a.field("tree")}
	result, err := a.app.Runs.Drop(a.ctx, a.run.ID, drop, runs.Options{Detach: true})
	return a.showCandidate(result, err, "has a new candidate without those parts, and is checking it")
}

// restore goes back to an earlier tree, or takes back a rejection if the form names none.
func (a runAction) restore() error {
	version, done := a.field("version"), "is no longer rejected"
	if version != "" {
		done = "has tree " + run.Short(version) + " as its candidate again"
	}
	result, err := a.app.Runs.Restore(a.ctx, a.run.ID, version, runs.Limits{}, runs.Options{Detach: true})
	return a.showCandidate(result, err, done)
}

// showCandidate is outcome for an action that changes the candidate, whose page the browser then loads.
func (a runAction) showCandidate(result *report.Report, err error, done string) error {
	if err != nil || result.Refused {
		return a.outcome(result, err, done)
	}
	return a.reply(reply{Notice: "#" + result.ID + " " + done, Go: "/runs/" + result.ID})
}
