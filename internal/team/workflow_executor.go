package team

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/team/remote"
)

// AssignWorkflow gives a new workflow to the team's workers, or refuses what they cannot do. It leaves a single
// task's execution on this machine. It starts and writes nothing.
func AssignWorkflow(terms *task.Terms, m *manifest.Manifest, site *execute.Site) error {
	if terms.Mode != task.Run {
		return nil
	}
	w, err := m.Workflow(terms.Workflow)
	if err != nil {
		return err
	}
	if err := requireLocal(WorkflowObstacle(w, *terms)); err != nil {
		return err
	}
	terms.Team = remote.NewID()
	return site.RefuseStoredSecrets(m)
}

// A WorkflowExecutor has the team's workers run the tasks of workflows.
type WorkflowExecutor struct {
	follower[task.State, task.Event, task.Step]
}

// Workflows returns an executor of the team's workflows. m is the manifest of one that has not been sent yet,
// and heard is told what is known here of each attempt that a worker made. Either may be nil.
func (c *Client) Workflows(m *manifest.Manifest, heard func(*execute.Execution)) WorkflowExecutor {
	own := workflowKind{client: c, manifest: m, heard: heard}
	return WorkflowExecutor{follower: follower[task.State, task.Event, task.Step]{client: c, kind: own}}
}

// Manifest returns a workflow's manifest as the workers have it, or nil if it was never sent.
func (e WorkflowExecutor) Manifest(ctx context.Context, s task.State) (*manifest.Manifest, error) {
	if marks, err := e.client.Engine().Marks(ctx, s.ID); err != nil || len(marks) == 0 {
		return nil, err
	}
	_, teamRemote, err := e.client.openRemote(ctx)
	if err != nil {
		return nil, err
	}
	chain, err := teamRemote.Read(ctx, remote.Runs, s.Terms.Team)
	if err != nil {
		return nil, err
	}
	return manifestOf(ctx, teamRemote, chain, s.Terms.Digest)
}

func manifestOf(
	ctx context.Context,
	from *remote.Remote,
	chain *remote.Chain,
	digest string,
) (*manifest.Manifest, error) {
	order, err := OrderOf(ctx, from, chain)
	if err != nil {
		return nil, err
	}
	return order.load(digest)
}

// load reads the order's manifest, which must be the one with that digest.
func (o Order) load(digest string) (*manifest.Manifest, error) {
	m, problems := manifest.Load([]byte(o.Manifest), identity.Check)
	switch {
	case !problems.OK:
		return nil, execute.InvalidManifest("the manifest", problems).Then("landrail task validate MANIFEST")
	case m.Digest != digest:
		const text = "the team's remote has the manifest %s in the place of %s"
		return nil, fault.New(fault.CheckpointInvalid, text, m.Digest, digest).
			Then("find out who wrote that checkpoint")
	}
	return m, nil
}

// workflowKind is the kind of manifests' workflows.
type workflowKind struct {
	client   *Client
	manifest *manifest.Manifest
	heard    func(*execute.Execution)
}

func (workflowKind) Index() journal.Index { return journal.WorkflowIndex }

func (workflowKind) Subject(s task.State) subject {
	return subject{
		id:      s.ID,
		chain:   s.Terms.Team,
		name:    s.ID,
		running: s.Status == task.Running,
		pending: s.Pending != nil,
		awaited: !TickTime(s.Terms.Team).IsZero(),
		resume:  "landrail task resume " + s.ID,
	}
}

func (k workflowKind) Load(ctx context.Context, id string) (task.State, error) {
	return k.client.Engine().LoadWorkflow(ctx, id)
}

func (k workflowKind) Claim(
	ctx context.Context,
	id string,
) (*engine.Held[task.State, task.Event, task.Step], func() error, error) {
	claimed, err := k.client.Engine().ClaimWorkflow(ctx, id)
	return claimed.Held, claimed.Release, err
}

func (k workflowKind) Owner(
	_ context.Context,
	job engine.Job[task.State, task.Event, task.Step],
	to *remote.Remote,
) (owner[task.Event], error) {
	return &workflowOwner{workflowKind: k, job: job, remote: to}, nil
}
