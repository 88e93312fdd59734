// Package app wires together the services that every front end shares. They print nothing and ask nothing.
package app

import (
	"context"

	"github.com/landrail/landrail/internal/app/following"
	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/app/packs"
	"github.com/landrail/landrail/internal/app/review"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/schedules"
	"github.com/landrail/landrail/internal/app/setup"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/team"
)

// An App is landrail's services for one request: a command, or one call to a server.
type App struct {
	History   *history.Service
	Runs      *runs.Service
	Review    *review.Service
	Landing   *landing.Service
	Following *following.Service
	Tasks     *tasks.Service
	Schedules *schedules.Service
	Inbox     *inbox.Service
	Setup     *setup.Service
	Packs     *packs.Service
	// Site is the working folder as a place for a manifest's tasks.
	Site *execute.Site

	request *state.Request
	team    *team.Client
}

// New returns the services for a request in an absolute working folder. It opens nothing. The caller closes it.
func New(shared *state.State, dir string) *App { return wire(shared.Request(dir)) }

func wire(request *state.Request) *App {
	a := &App{request: request}
	announce := func(ctx context.Context, id string) { a.Inbox.Announce(ctx, id) }
	a.team = &team.Client{Machine: request, Announce: announce}
	a.Site = &execute.Site{Machine: request, Announce: announce}
	a.Packs = &packs.Service{Request: request}

	executors := runExecutors{team: a.team}
	a.History = &history.Service{Request: request, Observer: executors.observer, Refresh: a.team.Refresh}
	a.Runs = &runs.Service{
		Request:   request,
		History:   a.History,
		Packs:     a.Packs,
		Executors: executors,
		Announce:  announce,
	}
	a.Review = &review.Service{Request: request, History: a.History, Runs: a.Runs}
	a.Landing = &landing.Service{Request: request, Runs: a.Runs}
	a.Runs.Lander = a.Landing
	a.Following = &following.Service{
		Request: request,
		Runs:    a.Runs,
		RunsIn:  func(dir string) *runs.Service { return wire(request.In(dir)).Runs },
	}
	a.Landing.Follower = a.Following
	a.Tasks = &tasks.Service{
		Request:   request,
		Site:      a.Site,
		Runs:      a.Runs,
		Executors: workflowExecutors{team: a.team, site: a.Site},
		Approvals: a.team,
		Refresh:   a.team.RefreshWorkflows,
		InFolder:  func(dir string) *tasks.Service { return wire(request.In(dir)).Tasks },
	}
	a.Schedules = &schedules.Service{
		Request:    request,
		Site:       a.Site,
		History:    a.History,
		Runs:       a.Runs,
		Tasks:      a.Tasks,
		NewRequest: func(dir string) *schedules.Service { return New(request.State, dir).Schedules },
	}
	a.Schedules.Schedulers = schedulers{local: schedules.Local{Service: a.Schedules}, team: a.team.Scheduler()}
	a.Setup = &setup.Service{Request: request, Runs: a.Runs, Team: a.team}
	a.Inbox = &inbox.Service{Request: request, Sources: inbox.Sources(a.Runs, a.Tasks), Refresh: a.team.Refresh}
	return a
}

// Stale says, for each cause, which of the runs that this request has read may be further on than it showed.
func (a *App) Stale() []string { return a.team.Stale() }

// Close releases the request's repositories, waits for its notifications, and signs what it recorded.
func (a *App) Close() { a.request.Close() }
