package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// Root is the repository of the working folder, or else that folder itself,
// unless it is too broad to be a project.
func (req *Request) Root() (root string, plain bool, err error) {
	root, err = workspace.Find(req.Dir())
	if refusal := workspace.RefuseHome(req.Env(), root); refusal != nil {
		return "", false, refusal
	}
	if !errors.Is(err, workspace.ErrNoRepository) {
		return root, false, err
	}
	root = proc.Resolved(req.Dir())
	if workspace.HoldsHome(req.Env(), root) {
		return "", false, fault.New(fault.NotARepository, "%w, and holds your home folder", err).
			Then("cd <your repository>")
	}
	for _, broad := range []string{os.TempDir(), req.Paths().State, req.Paths().Cache} {
		if proc.Within(root, proc.Resolved(broad)) {
			return "", false, err
		}
	}
	return root, true, nil
}

// Host is the user's environment, with no PATH entry that leads into root or
// into the repository of the working folder.
func (req *Request) Host(root string) proc.Env {
	here, _ := workspace.Find(req.Dir()) // outside a repository there is nothing to drop
	return req.Env().Outside(here).Outside(root)
}

// Abs makes a path that the user gave absolute.
func (req *Request) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(req.Dir(), path)
}

// KeepStateOutside refuses state folders that lie in the repository.
func (s *State) KeepStateOutside(root string) error {
	for _, dir := range []string{s.Paths().State, s.Paths().Cache} {
		if proc.Within(proc.Resolved(root), proc.Resolved(dir)) {
			return fault.New(fault.UnsafePath, "landrail's state (%s) would be inside the repository %s", dir, root).
				Then("export LANDRAIL_HOME=<a folder outside the repository>")
		}
	}
	return nil
}

// Scratch is the folder for the temporary files of sandboxes.
func (s *State) Scratch() string { return step.Scratch(s.Paths()) }

// Workspace opens a run's repository, and keeps gc out of it until the request is closed.
func (req *Request) Workspace(ctx context.Context, terms run.Terms) (*workspace.Repo, error) {
	if req.Engine() == nil { // a request that has opened no engine writes nothing, and so takes no lock
		return req.openWorkspace(ctx, terms.Root, terms.Base.Plain)
	}
	if err := req.refuseReplaced(ctx, terms); err != nil {
		return nil, err
	}
	opened, err := req.openWorkspace(ctx, terms.Root, terms.Base.Plain)
	if err == nil {
		err = req.remember(ctx, opened)
	}
	if err != nil {
		return opened, err
	}
	return opened, req.lockRepository(ctx, opened)
}

func (req *Request) openWorkspace(ctx context.Context, root string, plain bool) (*workspace.Repo, error) {
	open := workspace.Open
	if plain {
		open = workspace.OpenFolder
	}
	return open(ctx, req.Host(root), root, req.Paths().State)
}

// Sender sends notifications, and finds no command for them in the repository at root.
func (req *Request) Sender(root string) notify.Sender {
	return notify.Sender{Env: req.Env(), Host: req.Host(root), Dir: req.Paths().Config}
}
