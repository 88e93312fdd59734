package landing

import (
	"context"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/landqueue"
)

// A QueueReport says what became of a request about several runs.
type QueueReport struct {
	// Queue is the number of the landing queue. It is absent if nothing was to land.
	Queue string `json:"queue,omitempty"`
	// Runs are in the order in which they land.
	Runs []QueuedRun `json:"runs"`
	// Notices are remarks for the person.
	Notices []string `json:"notices,omitempty"`

	// Fault is why the queue stopped, or else sums up the runs that were refused. It is nil if there are none.
	Fault *fault.Error `json:"-"`
	// Next is the command that goes on, if there is no Fault.
	Next string `json:"-"`
}

// A QueuedRun is one run of a QueueReport.
type QueuedRun struct {
	// ID is the run's number.
	ID string `json:"id"`
	// State is where the run stands.
	State run.Status `json:"state"`
	// Commit is the commit that the run landed as.
	Commit string `json:"commit,omitempty"`
	// Aside is why the run was not accepted or did not land, with the next command.
	Aside *fault.Error `json:"aside,omitempty"`

	// Outcome says the same in words.
	Outcome string `json:"-"`
}

func (svc *Service) reportQueue(ctx context.Context, queue landqueue.State, notices []string) (*QueueReport, error) {
	result := &QueueReport{Queue: queue.ID, Runs: []QueuedRun{}, Notices: notices, Fault: queue.Fault}
	var accepted, aside []string
	var first *fault.Error
	for _, entry := range queue.Entries {
		state, err := svc.Engine().Load(context.WithoutCancel(ctx), entry.Run)
		if err != nil {
			return nil, err
		}
		row := QueuedRun{ID: entry.Run, State: state.Status, Outcome: "is " + string(state.Status)}
		switch {
		case state.Status == run.StatusLanded:
			row.Commit = state.Landing.Commit
			row.Outcome = "landed " + report.LandedLine(svc.Runs.History.Report(state).Landed)
		case entry.Aside != nil:
			row.Aside, row.Outcome = entry.Aside, "stepped aside: "+entry.Aside.Message
			if aside = append(aside, entry.Run); first == nil {
				first = entry.Aside
			}
		case queue.Status == landqueue.Running:
			row.Outcome = "is in landing queue " + queue.ID
		case state.Status == run.StatusAccepted:
			accepted = append(accepted, entry.Run)
		}
		result.Runs = append(result.Runs, row)
	}
	if first != nil && result.Fault == nil {
		const format = "%d of %d runs stepped aside: %s"
		result.Fault = fault.New(first.Code, format, len(aside), len(queue.Entries), run.Some(aside)).ThenAs(first)
	}
	if queue.Status == landqueue.Running {
		result.Next = "landrail land --queue " + queue.ID
	} else if len(accepted) > 0 {
		result.Next = "landrail land " + strings.Join(accepted, " ") + " --commit --rebase"
	}
	return result, nil
}
