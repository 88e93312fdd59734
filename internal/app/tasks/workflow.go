package tasks

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Request asks for one task of a manifest or, with no Task, for a workflow's tree.
type Request struct {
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

// A Watcher follows a workflow while this process works on it. Any field may be nil.
type Watcher struct {
	// Stdout and Stderr get the tasks' output as it comes.
	Stdout, Stderr io.Writer
	// Event is told each event once it is recorded. Ended comes with its Execution.
	Event func(state task.State, event task.Event, ended *execute.Execution)
	// Agents follows the run of a prompt task, until done is called.
	Agents func() (progress runs.Progress, done func())
	// Note is told why no step of a team's worker arrives.
	Note func(line string)
}

// IsWorkflow reports whether an id is a workflow's.
func IsWorkflow(id string) bool { return journal.WorkflowIndex.Has(id) }

// RunTasks starts a workflow and works on it until it ends or waits. A dry run is static.
func (svc *Service) RunTasks(ctx context.Context, request Request, watcher Watcher) (*WorkflowReport, error) {
	m, err := svc.LoadManifest(request.Source, request.Stdin)
	if err != nil {
		return nil, err
	}
	workflow, err := m.Workflow(request.Workflow)
	if err != nil {
		return nil, err
	}
	terms := task.Terms{
		Mode:     task.Run,
		Source:   svc.ManifestRef(request.Source),
		Digest:   m.Digest,
		Dir:      svc.Dir(),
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
	if !request.Local {
		if err := svc.Executors.Assign(&terms, m); err != nil {
			return nil, err
		}
	}
	if request.Detach && !svc.executor(terms).Detaches() {
		return nil, onlyTeamsDetach()
	}
	runner, err := svc.newRunner(m, terms, watcher, request.DryRun)
	if err != nil {
		return nil, err
	}
	if err := runner.RefuseSecrets(); err != nil {
		return nil, err
	}
	if request.DryRun {
		return dryRunReport(ctx, runner), nil
	}
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	held, err := state.StartWorkflow(ctx, title, terms)
	if err != nil {
		return nil, err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	return svc.drive(ctx, held, runner, watcher, request.Detach)
}

// ManifestRef is what finds a manifest again. Its text may hold secrets, and is never stored.
func (svc *Service) ManifestRef(source string) string {
	if source == "-" {
		return ""
	}
	info, err := os.Stat(svc.Abs(source))
	if err == nil && info.Mode().IsRegular() && !strings.HasPrefix(source, "/dev/") {
		return svc.Abs(source)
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
func (svc *Service) ResumeTasks(ctx context.Context, request ResumeRequest, watcher Watcher) (*WorkflowReport, error) {
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	svc.Refresh(ctx)
	held, err := state.ClaimWorkflow(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	s := held.State()
	executor := svc.executor(s.Terms)
	switch busy := executor.Busy(held.Held); {
	case request.Detach && !executor.Detaches():
		return nil, onlyTeamsDetach()
	case busy != nil && request.Choice != "":
		return nil, busy
	case busy != nil:
		return svc.drive(ctx, held, nil, watcher, request.Detach)
	case request.Choice == "" && s.Status.Over():
		return svc.concluded(ctx, held)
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
			return svc.concluded(ctx, held)
		}
	}
	runner, err := svc.reopen(ctx, s, request, watcher)
	if err != nil {
		return nil, err
	}
	var event task.Event = task.Resumed{}
	if request.Choice != "" {
		if request.Choice != task.Retry {
			decided.Fires, _ = runner.Fires(s.Doubt().ID, request.Choice == task.Done, nil)
		}
		event = decided
	}
	if err := held.Record(ctx, event); err != nil {
		return nil, err
	}
	return svc.drive(ctx, held, runner, watcher, request.Detach)
}

// reopen finds the very manifest that a workflow began with.
func (svc *Service) reopen(
	ctx context.Context,
	s task.State,
	request ResumeRequest,
	watcher Watcher,
) (*execute.Runner, error) {
	if m, err := svc.executor(s.Terms).Manifest(ctx, s); err != nil {
		return nil, err
	} else if m != nil {
		return svc.newRunner(m, s.Terms, watcher, false)
	}
	again := "landrail task resume " + s.ID + " MANIFEST"
	if request.Choice != "" {
		again += " --choice " + request.Choice
	}
	source := cmp.Or(request.Source, s.Terms.Source)
	if source == "" {
		return nil, fault.New(fault.Usage,
			"the manifest of %s came from no file, and landrail keeps no copy; give it again", s.ID).
			Then("%s", again)
	}
	m, err := svc.LoadManifest(source, request.Stdin)
	if err != nil {
		return nil, fault.New(fault.From(err).Code, "%w", err).Then("%s", again)
	}
	if m.Digest != s.Terms.Digest {
		return nil, fault.New(fault.ManifestChanged,
			"%s began with the manifest %s, and this one is %s", s.ID, s.Terms.Digest, m.Digest).
			Then("%s with the earlier manifest, or landrail decide %s abort", again, s.ID)
	}
	return svc.InFolder(s.Terms.Dir).newRunner(m, s.Terms, watcher, false)
}

// StopTasks interrupts a workflow, in whichever process.
func (svc *Service) StopTasks(ctx context.Context, id string) (*WorkflowReport, error) {
	if _, err := svc.TaskStatus(ctx, id); err != nil {
		return nil, err
	}
	if err := svc.Engine().Stop(ctx, id); err != nil {
		return nil, err
	}
	s, err := svc.Engine().LoadWorkflow(ctx, id)
	if err == nil && s.Status == task.Running { // it goes on without a holder, so its executor must end it
		err = svc.stopUnheld(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	return svc.TaskStatus(ctx, id)
}

func onlyTeamsDetach() error {
	return fault.New(fault.Usage, "only a workflow that goes to a team's workers can be detached").Then("drop --detach")
}
