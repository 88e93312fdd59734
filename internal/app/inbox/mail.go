package inbox

import (
	"context"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// mailPrefix comes before a run's number in the id of its unread mail.
const mailPrefix = "mail/"

// mailSource has the runs whose agents have left notes that the person has not read.
type mailSource struct{ runs *runs.Service }

func (mailSource) Owns(id string) bool { return strings.HasPrefix(id, mailPrefix) }

func (s mailSource) Items(ctx context.Context) (items []Item, err error) {
	threads, err := s.runs.Threads(ctx)
	if err != nil {
		return nil, err
	}
	for _, thread := range threads {
		if thread.Unread == 0 {
			continue
		}
		loaded, err := s.runs.Engine().Load(ctx, thread.Run)
		if err != nil {
			return nil, err
		}
		items = append(items, Item{
			ID:         mailPrefix + thread.Run,
			Kind:       Mail,
			Run:        thread.Run,
			Repository: loaded.Terms.Root,
			Title:      run.Count(thread.Unread, "unread message", "unread messages"),
			Next:       "landrail mail show " + thread.Run,
			Since:      thread.Last.At,
		})
	}
	return items, nil
}

func (mailSource) Decide(_ context.Context, id string, _ Decision) (Outcome, error) {
	return Outcome{}, fault.New(fault.Usage, "mail needs no decision, and leaves the inbox once you read it").
		Then("landrail mail show %s", strings.TrimPrefix(id, mailPrefix))
}
