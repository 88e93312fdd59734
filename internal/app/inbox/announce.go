package inbox

import (
	"context"
	"encoding/json"
	"time"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/notify"
)

// Announce runs the user's notify command for each new item that is, or belongs to, the given id.
// It returns at once, and closing the request waits for it. Any goroutine may call it once the engine is open.
func (svc *Service) Announce(ctx context.Context, id string) {
	ctx = context.WithoutCancel(ctx)
	svc.Notify(func(isNew func(id string, since time.Time) bool) {
		user, err := svc.User()
		if err != nil || user.Notify == nil { // every other command reports a broken file
			return
		}
		items, err := svc.items(ctx)
		svc.noteFailure(ctx, id, err)
		for _, item := range items {
			if (item.ID == id || item.Run == id) && isNew(item.ID, item.Since) {
				svc.noteFailure(ctx, item.ID, svc.send(ctx, *user.Notify, item))
			}
		}
	})
}

func (svc *Service) send(ctx context.Context, to config.Notify, item Item) error {
	data, err := json.Marshal(item)
	if err != nil {
		return err
	}
	notice := notify.Notice{
		ID:        item.ID,
		Kind:      string(item.Kind),
		Assurance: string(item.Assurance),
		Title:     item.Title,
		JSON:      data,
	}
	return svc.Sender(item.Repository).Announce(ctx, to, notice)
}

// noteFailure records a notification that failed, which is all that comes of it.
func (svc *Service) noteFailure(ctx context.Context, item string, failure error) {
	if failure == nil {
		return
	}
	_ = svc.Note(ctx, "notify", "notify.failed", struct { // there is nowhere else to say it
		Item  string `json:"item"`
		Error string `json:"error"`
	}{Item: item, Error: failure.Error()})
}
