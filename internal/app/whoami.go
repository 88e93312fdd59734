package app

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
)

const allowCommandsFlag = "--allow-commands"

// WhoamiRequest names a task of a manifest.
type WhoamiRequest struct {
	Workflow, Task string
	// AllowCommands lets the manifest's value commands run, which no approval has covered.
	AllowCommands bool
	// ByPerson says that a person chose this very manifest. For a task that waits for an approval,
	// their AllowCommands then stands for one, and lifts the contract from its values.
	ByPerson bool
}

// Who is a task's identity, and where it would find its credentials.
type Who struct {
	Workflow string           `json:"workflow_id"`
	Task     string           `json:"task_id"`
	Identity identity.Summary `json:"identity"`
	Env      []string         `json:"env,omitempty"`
	Files    []string         `json:"files,omitempty"`
	Stdin    bool             `json:"stdin"`

	Declared  *DeclaredIdentity `json:"-"`
	Principal string            `json:"-"` // as a policy is told it
}

// Whoami asks a task's provider for its credentials, and drops them. It runs no task.
func (a *App) Whoami(ctx context.Context, m *manifest.Manifest, request WhoamiRequest) (*Who, error) {
	task, err := m.Task(request.Workflow, request.Task)
	if err != nil {
		return nil, err
	}
	who := &Who{
		Workflow:  task.Workflow,
		Task:      task.ID,
		Declared:  declaredIdentity(task),
		Principal: a.principal(identity.Summary{}),
	}
	if task.Identity == nil {
		return who, nil
	}
	sources, err := a.sourcesToTry(task, request)
	if err != nil {
		return nil, err
	}
	resolved, err := identity.Resolve(ctx, *task.Identity, sources)
	if err != nil {
		return nil, err
	}
	presented, err := resolved.Present(task.Identity.Presentation)
	if err != nil {
		return nil, err
	}
	who.Identity = resolved.Summary()
	who.Env = presented.Variables()
	who.Stdin = presented.Stdin != nil
	who.Principal = a.principal(who.Identity)
	for _, file := range presented.Files {
		who.Files = append(who.Files, file.Name)
	}
	return who, nil
}

// principal is the identity's, or else the user's own.
func (a *App) principal(id identity.Summary) string {
	return cmp.Or(
		id.Subject.Principal,
		cmp.Or(a.env.Get("USER"), "unknown")+"@"+cmp.Or(a.env.Get("HOSTNAME"), "localhost"),
	)
}

// declaredIdentity is nil for a task with none.
func declaredIdentity(t manifest.Task) *DeclaredIdentity {
	if t.Identity == nil {
		return nil
	}
	return &DeclaredIdentity{
		Ref:       t.Identity.Ref,
		Provider:  t.Identity.Provider,
		Principal: t.Identity.Subject.Principal,
		RunAs:     t.Identity.Subject.RunAs,
	}
}
