package app

import (
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/schedules"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/team"
)

// runExecutors chooses between this machine and the team for coding runs.
type runExecutors struct{ team *team.Client }

func (runExecutors) Assign(terms *run.Terms, user config.User, pack string) ([]string, error) {
	if !user.OnTemporal() {
		return nil, nil
	}
	return team.AssignRun(terms, pack)
}

func (runExecutors) AdmitRace(user config.User) error {
	if user.OnTemporal() {
		return team.RefuseRace()
	}
	return nil
}

func (e runExecutors) For(terms run.Terms) runs.Executor {
	if terms.Team == "" {
		return runs.Local{}
	}
	return e.team.Runs()
}

func (e runExecutors) observer(terms run.Terms) engine.Observer[run.State] { return e.For(terms) }

// workflowExecutors chooses between this machine and the team for manifests' workflows.
type workflowExecutors struct {
	team *team.Client
	site *execute.Site
}

func (e workflowExecutors) Assign(terms *task.Terms, m *manifest.Manifest) error {
	user, err := e.site.User()
	if err != nil || !user.OnTemporal() {
		return err
	}
	return team.AssignWorkflow(terms, m, e.site)
}

func (e workflowExecutors) For(terms task.Terms, m *manifest.Manifest, heard func(*execute.Execution)) tasks.Executor {
	if terms.Team == "" {
		return tasks.Local{}
	}
	return e.team.Workflows(m, heard)
}

// schedulers chooses between this machine and the team for schedules.
type schedulers struct{ local, team schedules.Scheduler }

func (s schedulers) Choose(user config.User, target string) (schedules.Scheduler, error) {
	switch {
	case user.OnTemporal() && target != schedule.LocalTarget:
		return s.team, nil
	case target == schedule.TeamTarget:
		return nil, fault.New(fault.InvalidConfig,
			"the target %s needs `engine: temporal` in your config.yaml", target).
			Then("add it, or drop --target")
	}
	return s.local, nil
}

func (s schedulers) For(one schedule.Schedule) schedules.Scheduler {
	if one.Target() == schedule.TeamTarget {
		return s.team
	}
	return s.local
}
