package landing

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/landqueue"
)

// A queueNotice is what the notify command reads when a queue has ended. It names runs only by their numbers.
type queueNotice struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Next  string `json:"next"`
}

// announce tells the user's notify command how a queue has ended.
func (svc *Service) announce(ctx context.Context, queue landqueue.State) error {
	user, err := svc.User()
	if err != nil || user.Notify == nil {
		return err
	}
	item := queueNotice{
		ID: queue.ID, Kind: "landing_queue", Title: queueTitle(queue), Next: "landrail land --queue " + queue.ID,
	}
	data, err := json.Marshal(item)
	if err != nil {
		return err
	}
	notice := notify.Notice{ID: item.ID, Kind: item.Kind, Title: item.Title, JSON: data}
	return svc.Sender(svc.Dir()).Announce(ctx, *user.Notify, notice)
}

func queueTitle(queue landqueue.State) string {
	landed := 0
	var aside []string
	for _, entry := range queue.Entries {
		if entry.Landed {
			landed++
		} else if entry.Aside != nil {
			aside = append(aside, entry.Run)
		}
	}
	title := fmt.Sprintf("%d of %s landed", landed, run.Count(len(queue.Entries), "run", "runs"))
	if len(aside) > 0 {
		title += ", and " + run.Some(aside) + " stepped aside"
	}
	if queue.Status != landqueue.Done {
		title += "; the queue has stopped"
	}
	return title
}
