package app

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/team/temporal"
)

// Stale says, for each cause, which of the runs that this App has read may be further on than it showed.
func (a *App) Stale() (lines []string) {
	runs := map[string][]string{}
	for run, look := range a.looks {
		if look.err != nil {
			why := fault.From(look.err).Message
			if run != scheduledWork && !IsWorkflow(run) {
				run = "#" + run
			}
			runs[why] = append(runs[why], run)
		}
	}
	for why, ids := range runs {
		slices.Sort(ids)
		lines = append(lines, "what is shown of "+run.Some(ids)+" may be stale: "+why)
	}
	slices.Sort(lines)
	return lines
}

// withTeam adds to a team run's report who has worked on it, and whether it may be stale.
func (a *App) withTeam(ctx context.Context, report *report.Report) *report.Report {
	if report.Team == nil {
		return report
	}
	report.Team.Workers = a.workersOf(ctx, report.ID)
	if err := a.looks[report.ID].err; err != nil && report.State == run.StatusRunning {
		why := fault.From(err)
		report.Team.Stale = why.Message
		report.Warnings = append(slices.Clone(report.Warnings), "what is shown may be stale: "+why.Message)
		if why.Next != "" {
			report.Next = why.Next
		}
	}
	return report
}

// workersOf names those who have worked on a run or a workflow, in the order in which they first did.
func (a *App) workersOf(ctx context.Context, id string) []string {
	workers := []string{}
	marks, _ := a.engine.Marks(context.WithoutCancel(ctx), id) // the report was made of the same entries
	for _, mark := range marks {
		if mark.Worker != "" && !slices.Contains(workers, mark.Worker) {
			workers = append(workers, mark.Worker)
		}
	}
	return workers
}

// withWorkersWait adds to the report of a run that is away what keeps the workers from it.
func (a *App) withWorkersWait(ctx context.Context, s run.State, result *report.Report) *report.Report {
	if s.Terms.Team == "" || s.Status != run.StatusRunning || a.looks[s.Run].err != nil {
		return result
	}
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return result
	}
	limited, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	client, err := temporal.Dial(limited, user.Temporal, a.env)
	if err != nil {
		result.Waits = &report.Wait{
			For:     report.WaitWorker,
			Message: "for Temporal at " + user.Temporal.Address + ", which does not answer",
		}
		return result
	}
	defer client.Close()
	result.Waits = workersWait(limited, client, s)
	if result.Waits == nil || result.Waits.For != report.WaitResume {
		return result
	}
	// Temporal also forgets a run that has just halted, and has yet to hear of one that is being sent.
	delete(a.looks, s.Run)
	if now, err := a.load(ctx, s.Run); err != nil || now.Status != run.StatusRunning || a.engine.Held(s.Run) {
		result.Waits = nil
	} else {
		result.Next = result.Waits.Next
	}
	return result
}

// workersWait says why no worker has the run's step, or returns nil.
func workersWait(ctx context.Context, client *temporal.Client, s run.State) *report.Wait {
	return waitOf(ctx, client, s.Terms.Team, s.Pending != nil, "landrail resume "+s.Run)
}

// waitOf is workersWait for any chain. began says that its record has a step with no outcome, and resume is the command that wakes it.
func waitOf(ctx context.Context, client *temporal.Client, id string, began bool, resume string) *report.Wait {
	status, err := client.Status(ctx, id)
	switch {
	case err != nil, status.Held && began:
		return nil
	case !status.Awake:
		return &report.Wait{
			For:     report.WaitResume,
			Message: "for you to resume it: no worker has been told of it",
			Next:    resume,
		}
	case status.HandedBack != "" && status.HandedBack != fault.Interrupted:
		return &report.Wait{
			For: report.WaitWorker,
			Message: "for a worker that can serve it; the last one handed it back with " + string(
				status.HandedBack,
			) + ", and its output says why",
		}
	}
	if n, err := client.Workers(ctx); err == nil && n == 0 {
		return &report.Wait{
			For:     report.WaitWorker,
			Message: "for a worker; none is up, and `landrail worker` starts one",
		}
	}
	if status.Untaken {
		return &report.Wait{
			For:     report.WaitWorker,
			Message: "for a worker to take its step; all are busy, or have just gone",
		}
	}
	return nil
}

// withTeamTasks is withTeam for a workflow.
func (a *App) withTeamTasks(ctx context.Context, s task.State, result *WorkflowReport) *WorkflowReport {
	if s.Terms.Team == "" {
		return result
	}
	result.Team = &report.Team{ID: s.Terms.Team, Workers: a.workersOf(ctx, s.ID)}
	if err := a.looks[s.ID].err; err != nil && s.Status == task.Running {
		result.Team.Stale = fault.From(err).Message
	}
	return result
}

// workflowWait says what keeps the workers from a workflow that is away, or returns nil.
func (a *App) workflowWait(ctx context.Context, s task.State) (wait *report.Wait) {
	if s.Terms.Team == "" || s.Status != task.Running || a.looks[s.ID].err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	err := a.withTemporal(ctx, func(client *temporal.Client) error {
		wait = waitOf(ctx, client, s.Terms.Team, s.Pending != nil, "landrail task resume "+s.ID)
		return nil
	})
	if err != nil {
		return &report.Wait{For: report.WaitWorker, Message: "for Temporal, which does not answer"}
	}
	return wait
}
