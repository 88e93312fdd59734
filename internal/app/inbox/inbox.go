// Package inbox lists what waits for a person, riskiest first, and carries out their decisions on it.
package inbox

import (
	"context"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run/memory"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task/approval"
)

// A Source has one family of items, which it knows by the shape of their ids.
type Source interface {
	// Owns reports whether an id has the shape of this source's. No two sources own the same id.
	Owns(id string) bool
	// Items lists what waits now. It reads only this machine, whose engine is open.
	Items(ctx context.Context) ([]Item, error)
	// Decide carries out a decision on an id that the source owns. It refuses the options that it does not take.
	Decide(ctx context.Context, id string, decision Decision) (Outcome, error)
}

// Sources returns every source of the inbox.
func Sources(r *runs.Service, t *tasks.Service) []Source {
	return []Source{
		runSource{runs: r},
		workflowSource{tasks: t},
		approvalSource{tasks: t},
		questionSource{request: r.Request},
		mailSource{runs: r},
		factSource{runs: r},
	}
}

// A Service is the inbox, for one request.
type Service struct {
	*state.Request
	Sources []Source
	// Refresh brings the journal up to date with all the work that goes on elsewhere. The engine must be open.
	Refresh func(context.Context)
}

// List returns what waits for a person, across repositories, riskiest first.
func (svc *Service) List(ctx context.Context) ([]Item, error) {
	if _, err := svc.OpenEngine(ctx); err != nil {
		return nil, err
	}
	svc.Refresh(ctx)
	return svc.items(ctx)
}

func (svc *Service) items(ctx context.Context) ([]Item, error) {
	items := []Item{}
	for _, source := range svc.Sources {
		more, err := source.Items(ctx)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	Rank(items)
	return items, nil
}

// A Decision is a person's answer to an item. Only Choice is needed.
type Decision struct {
	Choice string
	// Shown is the stamp of the item as it was on screen. If it is set, an item that has changed since is refused.
	Shown string

	// Agent takes over a run after a switch, in place of the role's next agent.
	Agent string
	// Plan gives a run's edited plan. It is called only if the item is a run and the choice is to edit.
	Plan func() (string, error)
	// Limits change the budget of a run.
	Limits runs.Limits
	// Options say how a run goes on.
	Options runs.Options

	// Signoff says who approves a task.
	Signoff tasks.Signoff
	// Watcher follows a workflow that goes on.
	Watcher tasks.Watcher
}

// An Outcome is what became of an item. Exactly one field is set.
type Outcome struct {
	Run      *report.Report
	Workflow *tasks.WorkflowReport
	Approval *approval.Approval
	Question *journal.Question
	Fact     *memory.Fact
}

// Decide carries out a decision on the item with that id. A run or a workflow then goes on until it halts again.
func (svc *Service) Decide(ctx context.Context, id string, decision Decision) (Outcome, error) {
	for _, source := range svc.Sources {
		if !source.Owns(id) {
			continue
		}
		if decision.Shown != "" {
			if err := svc.requireShown(ctx, source, id, decision.Shown); err != nil {
				return Outcome{}, err
			}
		}
		return source.Decide(ctx, id, decision)
	}
	return Outcome{}, fault.New(fault.InvalidInput, "there is no item %q in the inbox", id).Then("landrail inbox")
}

// refuseLimits refuses a run's limits for an item that has none, with why as the message.
func (d Decision) refuseLimits(id, why string) error {
	if d.Limits == (runs.Limits{}) {
		return nil
	}
	return fault.New(fault.Usage, "%s", why).ThenDo(fault.VerbDecide.On(id, d.Choice))
}

// refuseSignoff refuses the options of a task's approval for any other item.
func (d Decision) refuseSignoff() error {
	if d.Signoff == (tasks.Signoff{}) {
		return nil
	}
	return fault.New(fault.Usage, "--by, --reason, --ttl-s and --signing-key go with a task's approval").
		Then("landrail decide --help")
}
