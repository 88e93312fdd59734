package runs

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// Start begins a proposed run and works on it until it halts. A run that is detached, or that follows
// another, is left to the background: Start then returns once it is at work, or is known to wait.
func (svc *Service) Start(ctx context.Context, draft Draft, options Options) (*report.Report, error) {
	if draft.Terms.After != "" || options.Detach && !svc.Executors.For(draft.Terms).Detaches() {
		return svc.Enqueue(ctx, draft, func(string) error { return nil })
	}
	terms, err := svc.freeze(ctx, draft)
	if err != nil {
		return nil, err
	}
	claimed, err := svc.Engine().Start(ctx, terms)
	if err != nil {
		return nil, err
	}
	if err := draft.attached.store(svc.Engine().Dir(claimed.State().Run)); err != nil {
		return nil, errors.Join(err, claimed.Release())
	}
	return svc.work(ctx, claimed, Change{Name: "run", Options: options}, func(h *Held) error {
		return h.driveCounting(ctx, draft.count)
	})
}

// Enqueue queues a proposed run in a process of its own. It tells began the run's id before that process starts.
func (svc *Service) Enqueue(ctx context.Context, draft Draft, began func(id string) error) (*report.Report, error) {
	if s := draft.State(); s.Follows != "" {
		if _, err := svc.History.Predecessor(ctx, s); err != nil {
			return nil, err
		}
	}
	terms, err := svc.freeze(ctx, draft)
	if err != nil {
		return nil, err
	}
	claimed, err := svc.Engine().Enqueue(ctx, terms)
	if err != nil {
		return nil, err
	}
	defer claimed.Release() //nolint:errcheck // closing a lock file loses nothing
	if err := draft.attached.store(svc.Engine().Dir(claimed.State().Run)); err != nil {
		return nil, err
	}
	if err := began(claimed.State().Run); err != nil {
		return nil, err
	}
	return svc.handOver(ctx, claimed)
}

// freeze completes a draft's terms with what takes work to find out.
func (svc *Service) freeze(ctx context.Context, draft Draft) (terms run.Terms, err error) {
	if draft, err = svc.Confine(ctx, draft); err != nil {
		return terms, err
	}
	if terms, err = svc.capture(ctx, draft.Terms); err != nil {
		return terms, err
	}
	if err := svc.Executors.For(terms).Admit(ctx, terms); err != nil {
		return terms, err
	}
	if err := svc.keepLower(ctx, terms); err != nil {
		return terms, err
	}
	terms.Memories, err = svc.memories(ctx, terms)
	return terms, err
}

// Confine tests the sandbox for a draft, and names in its terms the back
// end that the system allowed. Starting a run does so unless it is done.
func (svc *Service) Confine(ctx context.Context, draft Draft) (Draft, error) {
	if draft.untried == nil {
		return draft, nil
	}
	if _, err := svc.OpenEngine(ctx); err != nil {
		return draft, err
	}
	passed := filepath.Join(svc.Paths().Cache, "sandbox-passed")
	if err := sandbox.ProbeOnce(ctx, draft.untried, svc.Scratch(), passed); err != nil {
		return draft, err
	}
	draft.Terms.Sandbox, draft.untried = draft.untried.Name(), nil
	return draft, nil
}

// capture reads the uncommitted files that the terms want into their base.
func (svc *Service) capture(ctx context.Context, terms run.Terms) (run.Terms, error) {
	if _, err := svc.OpenEngine(ctx); err != nil || !terms.Base.Dirty {
		return terms, err
	}
	if terms.Root == svc.emptyRoot() {
		if err := privatefs.Dir(terms.Root); err != nil {
			return terms, err
		}
	}
	repo, err := svc.Workspace(ctx, terms)
	if err != nil {
		return terms, err
	}
	terms.Base, err = repo.Capture(ctx, terms.Base, terms.View)
	return terms, err
}
