package runs

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/memory"
)

// The choices on a proposed fact.
const (
	ApproveFact = "approve"
	DropFact    = "drop"
)

// Facts lists the approved and the proposed facts of this repository, or of all.
func (svc *Service) Facts(ctx context.Context, all bool) ([]memory.Fact, error) {
	var root string
	if !all {
		var err error
		if root, _, err = svc.Root(); err != nil {
			return nil, fault.New(fault.NotARepository, "%s is in no repository", svc.Dir()).
				Then("landrail memory list --all")
		}
	}
	store, err := svc.MemoryStore(ctx)
	if err != nil {
		return nil, err
	}
	facts, err := store.All(ctx)
	return slices.DeleteFunc(append([]memory.Fact{}, facts...), func(f memory.Fact) bool {
		return f.Status == memory.Dropped || !all && f.Repository != root
	}), err
}

// AddFact records the person's own fact about this repository, for one named agent or, with "", for every agent.
func (svc *Service) AddFact(ctx context.Context, named, text string) (fact memory.Fact, err error) {
	const again = "landrail memory add TEXT"
	if text, err = validateText("fact", text, again); err != nil {
		return fact, err
	}
	root, _, err := svc.Root()
	if err != nil {
		return fact, err
	}
	user, err := svc.User()
	if err != nil {
		return fact, err
	}
	if _, known := user.Named[named]; named != "" && !known {
		return fact, fault.New(fault.InvalidInput, "there is no named agent %q", named).Then("landrail agents list")
	}
	agents, err := svc.AgentSet(user, run.Terms{Root: root})
	if err != nil {
		return fact, err
	}
	if text, err = memory.Clean(text, agents.Secrets); err != nil {
		return fact, fault.New(fault.InvalidInput, "%w", err).Then(again)
	}
	store, err := svc.MemoryStore(ctx)
	if err != nil {
		return fact, err
	}
	return store.Add(ctx, memory.Scope{Repository: root, Named: named}, text)
}

// DecideFact approves a proposed fact, or drops any.
func (svc *Service) DecideFact(ctx context.Context, id, choice string) (memory.Fact, error) {
	status, known := map[string]memory.Status{ApproveFact: memory.Approved, DropFact: memory.Dropped}[choice]
	if !known {
		return memory.Fact{}, fault.New(fault.Usage, "the choices for a fact are approve and drop").
			Then("landrail decide %s approve|drop", id)
	}
	store, err := svc.MemoryStore(ctx)
	if err != nil {
		return memory.Fact{}, err
	}
	return store.Decide(ctx, id, status)
}

// memories returns what a run that starts now is told.
func (svc *Service) memories(ctx context.Context, terms run.Terms) (told run.Memories, err error) {
	store, err := svc.MemoryStore(ctx)
	if err != nil {
		return told, err
	}
	facts, err := store.Counting(ctx, memory.Scope{Repository: terms.Root, Named: terms.Named.Name})
	for _, fact := range facts {
		if fact.Named == "" {
			told.Repository = append(told.Repository, fact.Text)
		} else {
			told.Named = append(told.Named, fact.Text)
		}
	}
	return told, err
}
