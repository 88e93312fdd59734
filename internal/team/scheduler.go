package team

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/team/temporal"
)

// A Scheduler has Temporal fire schedules, and the team's workers run their workflows.
type Scheduler struct{ client *Client }

// Scheduler returns the team's scheduler.
func (c *Client) Scheduler() Scheduler { return Scheduler{client: c} }

// Target is the scheduler's name on the command line.
func (Scheduler) Target() string { return schedule.TeamTarget }

// Pause stops a schedule's ticks, or lets them go on. Temporal does not have one that is disabled.
func (t Scheduler) Pause(ctx context.Context, s schedule.Schedule, paused bool) error {
	if s.Disabled {
		return nil
	}
	return t.client.withTemporal(ctx, func(client *temporal.Client) error {
		return client.PauseSchedule(ctx, s.Tasks.Team, paused)
	})
}

// Prepare refuses what the workers could not run, and names each schedule after the person's key.
// A dry run must not open the key, so it keeps the names that it finds.
func (t Scheduler) Prepare(
	ctx context.Context,
	m *manifest.Manifest,
	wanted []schedule.Schedule,
	dryRun bool,
) (warnings []string, err error) {
	for _, s := range wanted {
		if err := refuseForTeam(m, s); err != nil {
			return nil, err
		}
	}
	if dryRun {
		installed, err := t.client.PeekSchedules(ctx)
		for _, s := range wanted {
			s.Tasks.Team = schedule.TeamTarget
			same := func(old schedule.Schedule) bool { return old.ID == s.ID && old.SchedulerID() != "" }
			if i := slices.IndexFunc(installed, same); i >= 0 {
				s.Tasks.Team = installed[i].Tasks.Team
			}
		}
		return nil, err
	}
	signer, err := t.client.Signer(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, s := range wanted {
		s.Tasks.Team = ScheduleID(signer.Fingerprint(), s.ID)
	}
	return nil, nil
}

// refuseForTeam refuses a schedule that cannot be Temporal's.
func refuseForTeam(m *manifest.Manifest, s schedule.Schedule) error {
	terms, err := execute.ScheduledTerms(m, s)
	if err != nil {
		return err
	}
	w, err := m.Workflow(terms.Workflow)
	if err != nil {
		return err
	}
	obstacle := WorkflowObstacle(w, terms)
	if s.Once {
		obstacle = "delete_after_run in " + s.ID
	}
	if _, plain := schedule.PlainCron(s.Cron); !plain {
		obstacle = "L, W or # in the cron line of " + s.ID
	}
	if err := requireLocal(obstacle); err != nil {
		return fault.From(err).Then("add --target %s to fire it on this machine", schedule.LocalTarget)
	}
	return nil
}

// Put puts what a schedule starts on the remote, has it listed here, and then gives Temporal its times.
func (t Scheduler) Put(ctx context.Context, s schedule.Schedule, m *manifest.Manifest, list func() error) error {
	_, remote, err := t.client.openRemote(ctx)
	if err != nil {
		return err
	}
	d := Definition{Name: s.ID, Manifest: string(m.Canonical), AtOnce: 1}
	d.Terms, err = execute.ScheduledTerms(m, s)
	if err != nil {
		return err
	}
	d.Terms.Dir = ""
	if s.Overlap == schedule.Allow {
		d.AtOnce = s.Backlog
	}
	return t.client.withTemporal(ctx, func(client *temporal.Client) error {
		if err := Define(ctx, remote, s.Tasks.Team, d); err != nil {
			return err
		}
		if err := list(); err != nil {
			return err
		}
		if s.Disabled {
			return client.DeleteSchedule(ctx, s.Tasks.Team)
		}
		cron, _ := schedule.PlainCron(s.Cron) // Prepare has refused any other line
		return client.PutSchedule(
			ctx,
			temporal.Schedule{ID: s.Tasks.Team, Cron: cron, Zone: s.TZ, Overlap: string(s.Overlap), Paused: s.Paused},
		)
	})
}

// Served reports whether a worker is up. A dry run opens no connection, and so says no.
func (t Scheduler) Served(ctx context.Context, dryRun bool) bool {
	if dryRun {
		return false
	}
	var n int
	err := t.client.withTemporal(ctx, func(client *temporal.Client) (err error) {
		n, err = client.Workers(ctx)
		return err
	})
	return err == nil && n > 0
}

// Withdraw ends a schedule in Temporal, and adopts its last ticks. Call it under the store's lock.
func (t Scheduler) Withdraw(ctx context.Context, s schedule.Schedule) error {
	err := t.client.withTemporal(ctx, func(client *temporal.Client) error {
		return client.DeleteSchedule(ctx, s.Tasks.Team)
	})
	deleted := err == nil
	for more := true; more && err == nil; {
		more, err = t.client.adopt(ctx, []schedule.Schedule{s})
	}
	if err != nil && deleted { // it fires no more, which is what was asked
		t.client.noteAttempt(scheduledWork, err)
		return nil
	}
	return err
}

// Describe adds what Temporal and the adopted workflows say, and reports whether a worker is up.
func (t Scheduler) Describe(ctx context.Context, all []*schedule.Status) (worker bool, err error) {
	t.client.RefreshWorkflows(ctx)
	workflows, err := t.client.Engine().ListWorkflows(ctx, journal.Filter{})
	if err != nil {
		return false, err
	}
	slices.SortFunc(workflows, func(a, b journal.Summary) int { return strings.Compare(a.Title, b.Title) })
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	unheard := t.client.withTemporal(ctx, func(client *temporal.Client) error {
		for _, one := range all {
			if one.Disabled {
				continue
			}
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
		n, err := client.Workers(ctx)
		worker = n > 0
		return err
	})
	for _, one := range all {
		one.Ticks = ledgerOf(one.ID, workflows)
		if unheard != nil {
			one.Problem = fault.From(unheard).Message
		}
		if one.Problem != "" {
			one.Next = time.Time{}
		}
	}
	return worker || unheard != nil, nil
}
