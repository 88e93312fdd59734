package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A landing is the acceptance of the tree that was on screen, and the way it is to land.
type landing struct {
	run, tree, waiver string
	app.LandRequest
}

// acceptActions need one key for a routine candidate, a yes for an unusual one, and a reason for a waiver.
func (m *model) acceptActions(r *report.Report) []action {
	accepted := r.State == run.StatusAccepted
	if r.Kind != run.KindChange || r.Candidate == nil || r.State != run.StatusReady && !accepted && !r.Waivable {
		return nil
	}
	l := landing{
		run:         r.ID,
		tree:        r.Candidate.Tree,
		LandRequest: app.LandRequest{Commit: !r.Base.Dirty, Apply: r.Base.Dirty},
	}
	what, verb := "tree "+run.Short(l.tree)+" of #"+r.ID, "land"
	if l.Apply {
		verb = "apply"
	}
	vetted := func(next func(landing) tea.Cmd) func() tea.Cmd {
		return func() tea.Cmd {
			switch reasons := unusual(r); {
			case accepted:
			case r.Waivable:
				m.ask(
					&prompt{
						title:   "Why " + verb + " " + what + " all the same?",
						reasons: append([]string{r.Message}, reasons...),
						submit: func(reason string) tea.Cmd {
							l.waiver = reason
							return next(l)
						},
					},
				)
				return nil
			case len(reasons) > 0:
				return m.confirm("Accept and "+verb+" "+what+"?", reasons, func() tea.Cmd { return next(l) })
			}
			return next(l)
		}
	}
	label := verb
	switch {
	case r.Waivable && !accepted:
		label = "waive and " + verb
	case !accepted:
		label = "accept and " + verb
	}
	switch {
	case l.Apply:
		return []action{{key: "a", label: label, do: vetted(m.land)}}
	case r.Base.Branch == "":
		return []action{{key: "a", label: label, do: vetted(m.landOnBranch)}}
	}
	return []action{
		{key: "a", label: label, do: vetted(m.land)},
		{key: "b", label: "on a branch", do: vetted(m.landOnBranch)},
	}
}

func (m *model) landOnBranch(l landing) tea.Cmd {
	m.ask(
		&prompt{
			title: "Land tree " + run.Short(l.tree) + " of #" + l.run + " on which branch?",
			submit: func(branch string) tea.Cmd {
				l.Branch = branch
				return m.land(l)
			},
		},
	)
	return nil
}

// land accepts first even what is accepted already, since that refuses any other tree.
func (m *model) land(l landing) tea.Cmd {
	return m.perform(
		operation{subject: l.run, label: "landing #" + l.run, do: func(ctx context.Context, a *app.App) result {
			rep, err := a.Accept(ctx, l.run, l.tree, l.waiver)
			if err != nil || rep.Refused {
				return outcome(rep, err, "")
			}
			if rep, err = a.Land(
				ctx,
				l.run,
				l.LandRequest,
				unwatched{},
			); err == nil && !rep.Refused &&
				rep.Landed != nil {
				return outcome(rep, nil, "landed "+report.LandedLine(rep.Landed))
			}
			if err == nil {
				err = &fault.Error{Code: rep.Code, Message: rep.Message, Next: rep.Next}
			}
			r := result{text: "#" + l.run + " has not landed", err: err}
			if why := fault.From(
				err,
			); why.Code == fault.BaseMoved && !l.Rebase &&
				strings.HasSuffix(why.Next, "--rebase") {
				l.Rebase = true
				r.then = func() tea.Cmd {
					m.notice = notice{}
					return m.confirm(
						"Rebase #"+l.run+", run the checks again and land?",
						[]string{why.Message},
						func() tea.Cmd { return m.land(l) },
					)
				}
			}
			return r
		}},
	)
}

// unwatched is the progress of a landing, which the journal shows.
type unwatched struct{}

func (unwatched) Event(run.State, run.Event) {}
func (unwatched) Activity(string)            {}
func (unwatched) Asked(journal.Question)     {}
