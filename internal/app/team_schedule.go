package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/temporal"
)

const (
	// scheduledWork is the name under which Stale tells of ticks that could not be adopted.
	scheduledWork = "your schedules"
	// mostAdopted bounds one command's work after a long absence, for each schedule. The newest come first.
	mostAdopted = 100
	// tickTitle joins a schedule's id and a tick's time in the title by which an adopted workflow is known again.
	tickTitle = " at "
)

// refuseForTeam refuses a schedule that cannot be Temporal's.
func refuseForTeam(m *manifest.Manifest, s schedule.Schedule) error {
	terms, err := scheduledTerms(m, s)
	if err != nil {
		return err
	}
	w, err := m.Workflow(terms.Workflow)
	if err != nil {
		return err
	}
	obstacle := team.WorkflowObstacle(w, terms)
	if s.Once {
		obstacle = "delete_after_run in " + s.ID
	}
	if err := requireLocal(obstacle); err != nil {
		return fault.From(err).Then("add --target %s to fire it on this machine", LocalTarget)
	}
	return nil
}

// giveToTeam names each schedule after the person's key. A dry run must not open the key, so it keeps the names that it finds.
func (a *App) giveToTeam(ctx context.Context, m *manifest.Manifest, wanted []schedule.Schedule, dryRun bool) error {
	for _, s := range wanted {
		if err := refuseForTeam(m, s); err != nil {
			return err
		}
	}
	if dryRun {
		installed, err := a.peekSchedules(ctx)
		for _, s := range wanted {
			s.Tasks.Team = TeamTarget
			if i := slices.IndexFunc(
				installed,
				func(old schedule.Schedule) bool { return old.ID == s.ID && old.OnTeam() },
			); i >= 0 {
				s.Tasks.Team = installed[i].Tasks.Team
			}
		}
		return err
	}
	signer, err := a.signer(ctx, "")
	if err != nil {
		return err
	}
	for _, s := range wanted {
		s.Tasks.Team = team.ScheduleID(signer.Fingerprint(), s.ID)
	}
	return nil
}

// publish puts what a schedule starts on the remote, has it listed here, and then gives Temporal its times.
func (a *App) publish(ctx context.Context, s schedule.Schedule, m *manifest.Manifest, list func() error) error {
	_, remote, err := a.teamRemote(ctx)
	if err != nil {
		return err
	}
	d := team.Definition{Name: s.ID, Manifest: string(m.Canonical), AtOnce: 1}
	d.Terms, err = scheduledTerms(m, s)
	if err != nil {
		return err
	}
	d.Terms.Dir = ""
	if s.Overlap == schedule.Allow {
		d.AtOnce = s.Backlog
	}
	return a.withTemporal(ctx, func(client *temporal.Client) error {
		if err := team.Define(ctx, remote, s.Tasks.Team, d); err != nil {
			return err
		}
		if err := list(); err != nil {
			return err
		}
		if s.Disabled {
			return client.DeleteSchedule(ctx, s.Tasks.Team)
		}
		return client.PutSchedule(
			ctx,
			temporal.Schedule{ID: s.Tasks.Team, Cron: s.Cron, Zone: s.TZ, Overlap: string(s.Overlap), Paused: s.Paused},
		)
	})
}

func (a *App) teamHasWorker(ctx context.Context) bool {
	var n int
	err := a.withTemporal(ctx, func(client *temporal.Client) (err error) {
		n, err = client.Workers(ctx)
		return err
	})
	return err == nil && n > 0
}

// withdraw ends a schedule in Temporal, and adopts its last ticks. Call it under the store's lock.
func (a *App) withdraw(ctx context.Context, s schedule.Schedule) error {
	err := a.withTemporal(ctx, func(client *temporal.Client) error { return client.DeleteSchedule(ctx, s.Tasks.Team) })
	deleted := err == nil
	for more := true; more && err == nil; {
		more, err = a.adopt(ctx, []schedule.Schedule{s})
	}
	if err != nil && deleted && a.looks != nil { // it fires no more, which is what was asked
		a.looks[scheduledWork], err = syncAttempt{at: time.Now(), err: err}, nil
	}
	return err
}

// withTeamSchedules tells of the team's schedules what Temporal and the adopted workflows say, and whether a worker is up.
func (a *App) withTeamSchedules(ctx context.Context, all []ScheduleStatus) (worker bool, err error) {
	a.catchUpWorkflows(ctx)
	workflows, err := a.engine.ListWorkflows(ctx, journal.Filter{})
	if err != nil {
		return false, err
	}
	slices.SortFunc(workflows, func(a, b journal.Summary) int { return strings.Compare(a.Title, b.Title) })
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	unheard := a.withTemporal(ctx, func(client *temporal.Client) error {
		for i := range all {
			if one := &all[i]; one.OnTeam() && !one.Disabled {
				state, err := client.Schedule(ctx, one.Tasks.Team)
				if fault.Is(err, fault.RunNotFound) {
					one.Problem = "Temporal does not have it; apply its manifest again"
					continue
				} else if err != nil {
					return err
				}
				one.Paused, one.Next = state.Paused, state.Next
				if zone, err := time.LoadLocation(one.TZ); err == nil {
					one.Next = one.Next.In(zone)
				}
			}
		}
		n, err := client.Workers(ctx)
		worker = n > 0
		return err
	})
	for i := range all {
		if one := &all[i]; one.OnTeam() {
			one.Ticks = ledgerOf(one.ID, workflows)
			if unheard != nil {
				one.Problem = fault.From(unheard).Message
			}
			if one.Problem != "" {
				one.Next = time.Time{}
			}
		}
	}
	return worker || unheard != nil, nil
}

// ledgerOf counts a team's schedule's ticks among workflows, which are in the order of their titles.
func ledgerOf(id string, workflows []journal.Summary) (l schedule.Ledger) {
	for _, w := range workflows {
		at, ours := strings.CutPrefix(w.Title, id+tickTitle)
		tick, err := time.Parse(time.RFC3339, at)
		if !ours || err != nil {
			continue
		}
		f := schedule.Firing{Tick: tick, Work: w.ID}
		l.Fired++
		switch task.Status(w.Status) {
		case task.Running, task.Waiting:
			l.Open = append(l.Open, f)
		case task.Succeeded:
			l.Last = &f
		default:
			f.Fault, l.Last = fault.New(fault.Code(w.Code), "%s is %s", w.ID, w.Status).
				Then("landrail task status %s", w.ID),
				&f
		}
	}
	return l
}
