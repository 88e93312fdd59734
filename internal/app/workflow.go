package app

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A TaskRequest asks for one task of a manifest or, with no Task, for a workflow's tree.
type TaskRequest struct {
	Source         string // as LoadManifest takes it
	Stdin          io.Reader
	Workflow, Task string
	Root           string
	AllRoots       bool
	DryRun         bool
	Options        task.Options
	// Local keeps a workflow from the team's workers, and Detach does not wait for them.
	Local, Detach bool
}

// A TaskWatcher follows a workflow while this process works on it. Any field may be nil.
type TaskWatcher struct {
	// Stdout and Stderr get the tasks' output as it comes.
	Stdout, Stderr io.Writer
	// Event is told each event once it is recorded. Ended comes with its Execution.
	Event func(state task.State, event task.Event, ended *Execution)
	// Agents follows the run of a prompt task, until done is called.
	Agents func() (progress Progress, done func())
	// Note is told why no step of a team's worker arrives.
	Note func(line string)
}

// IsWorkflow reports whether an id is a workflow's.
func IsWorkflow(id string) bool { return journal.WorkflowIndex.Has(id) }

// RunTasks starts a workflow and works on it until it ends or waits. A dry run is static.
func (a *App) RunTasks(ctx context.Context, request TaskRequest, watcher TaskWatcher) (*WorkflowReport, error) {
	m, err := a.LoadManifest(request.Source, request.Stdin)
	if err != nil {
		return nil, err
	}
	workflow, err := m.Workflow(request.Workflow)
	if err != nil {
		return nil, err
	}
	terms := task.Terms{
		Mode:     task.Run,
		Source:   a.manifestRef(request.Source),
		Digest:   m.Digest,
		Dir:      a.dir,
		Workflow: workflow.ID,
		Options:  request.Options,
	}
	title := workflow.ID
	if request.Task == "" {
		terms.Nodes, err = task.Tree(workflow, request.Root, request.AllRoots)
	} else {
		var one manifest.Task
		one, err = m.Task(workflow.ID, request.Task)
		terms.Mode = task.Exec
		terms.Nodes = task.Alone(one)
		title = title + "/" + one.ID
	}
	if err != nil {
		return nil, err
	}
	terms.Team, err = a.teamFor(request, m, workflow, terms)
	if err != nil {
		return nil, err
	}
	runner, err := a.taskRunner(m, terms, watcher, request.DryRun)
	if err != nil {
		return nil, err
	}
	if err := runner.refuseSecrets(); err != nil {
		return nil, err
	}
	if request.DryRun {
		return runner.dryRun(ctx), nil
	}
	state, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	held, err := state.StartWorkflow(ctx, title, terms)
	if err != nil {
		return nil, err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	return runner.goOn(ctx, held, request.Detach)
}

// manifestRef is what finds a manifest again. Its text may hold secrets, and is never stored.
func (a *App) manifestRef(source string) string {
	if source == "-" {
		return ""
	}
	if info, err := os.Stat(
		a.inFolder(source),
	); err == nil && info.Mode().IsRegular() &&
		!strings.HasPrefix(source, "/dev/") {
		return a.inFolder(source)
	}
	if strings.ContainsAny(source, "{/") { // inline, or a pipe
		return ""
	}
	return source
}

// A ResumeRequest goes on with a workflow.
type ResumeRequest struct {
	ID string
	// Choice is a person's decision, or "".
	Choice string
	// Source is the same manifest, if it is no longer where it was.
	Source string
	Stdin  io.Reader
	// Detach does not wait for a team's workers.
	Detach bool
}

// ResumeTasks goes on with a workflow in the folder where it began. One that is over is only reported.
func (a *App) ResumeTasks(ctx context.Context, request ResumeRequest, watcher TaskWatcher) (*WorkflowReport, error) {
	state, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	a.catchUpWorkflows(ctx)
	held, err := state.ClaimWorkflow(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	s := held.State()
	switch {
	case request.Detach && s.Terms.Team == "":
		return nil, onlyTeamsDetach()
	case held.Delegated() && request.Choice != "":
		return nil, fault.New(fault.RunBusy, "the team's workers are working on %s", s.ID).
			Then("landrail stop %s", s.ID)
	case held.Delegated():
		return a.delegate(ctx, held, nil, watcher, request.Detach)
	case request.Choice == "" && s.Status.Over():
		return a.concluded(ctx, held)
	}
	decided := task.Decided{Choice: request.Choice, At: time.Now()}
	if request.Choice != "" {
		if err := task.Admit(s, decided); err != nil {
			return nil, err
		}
		if task.Apply(s, decided).Status.Over() &&
			(request.Choice == task.Abort || len(s.Tasks) == 1) { // it needs no manifest
			if err := held.Record(ctx, decided); err != nil {
				return nil, err
			}
			return a.concluded(ctx, held)
		}
	}
	runner, err := a.reopen(ctx, s, request, watcher)
	if err != nil {
		return nil, err
	}
	var event task.Event = task.Resumed{}
	if request.Choice != "" {
		if request.Choice != task.Retry {
			decided.Fires, _ = runner.fires(s.Doubt().ID, request.Choice == task.Done, nil)
		}
		event = decided
	}
	if err := held.Record(ctx, event); err != nil {
		return nil, err
	}
	return runner.goOn(ctx, held, request.Detach)
}

// concluded reports a workflow that is over.
func (a *App) concluded(ctx context.Context, held engine.Workflow) (*WorkflowReport, error) {
	if held.State().Terms.Team != "" {
		return a.delegate(ctx, held, nil, TaskWatcher{}, true)
	}
	return workflowReport(held.State(), nil), nil
}

// reopen finds the very manifest that a workflow began with.
func (a *App) reopen(
	ctx context.Context,
	s task.State,
	request ResumeRequest,
	watcher TaskWatcher,
) (*taskRunner, error) {
	if m, err := a.sentManifest(ctx, s); err != nil {
		return nil, err
	} else if m != nil {
		return a.taskRunner(m, s.Terms, watcher, false)
	}
	again := "landrail task resume " + s.ID + " MANIFEST"
	if request.Choice != "" {
		again += " --choice " + request.Choice
	}
	source := cmp.Or(request.Source, s.Terms.Source)
	if source == "" {
		return nil, fault.New(fault.Usage, "the manifest of %s came from no file, and landrail keeps no copy; give it again", s.ID).
			Then("%s", again)
	}
	m, err := a.LoadManifest(source, request.Stdin)
	if err != nil {
		return nil, fault.New(fault.From(err).Code, "%w", err).Then("%s", again)
	}
	if m.Digest != s.Terms.Digest {
		return nil, fault.New(fault.ManifestChanged, "%s began with the manifest %s, and this one is %s", s.ID, s.Terms.Digest, m.Digest).
			Then("%s with the earlier manifest, or landrail decide %s abort", again, s.ID)
	}
	there := *a
	there.dir = s.Terms.Dir
	return there.taskRunner(m, s.Terms, watcher, false)
}

// goOn works on the workflow here, or has the team's workers do so.
func (r *taskRunner) goOn(ctx context.Context, held engine.Workflow, detach bool) (*WorkflowReport, error) {
	if r.terms.Team != "" {
		return r.app.delegate(ctx, held, r.manifest, r.watcher, detach)
	}
	return r.drive(ctx, held)
}

func (r *taskRunner) drive(ctx context.Context, held engine.Workflow) (*WorkflowReport, error) {
	err := held.Drive(ctx, r, func(state task.State, event task.Event) {
		if ended, _ := event.(task.Ended); r.watcher.Event != nil {
			r.watcher.Event(state, event, r.executions[ended.Task])
		}
	})
	if held.State().Status == task.Waiting {
		r.app.announce(ctx, held.State().ID)
	}
	return workflowReport(held.State(), r.executions), err
}

// StopTasks interrupts a workflow, in whichever process.
func (a *App) StopTasks(ctx context.Context, id string) (*WorkflowReport, error) {
	before, err := a.TaskStatus(ctx, id)
	if err != nil {
		return nil, err
	}
	if err = a.engine.Stop(ctx, id); err == nil && before.Team != nil {
		err = a.recallWorkflow(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	return a.TaskStatus(ctx, id)
}
