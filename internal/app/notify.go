package app

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/notify"
)

// An announcer remembers which of the inbox's items an App has announced.
type announcer struct {
	began   time.Time // an older item is another process's
	pending sync.WaitGroup

	mu   sync.Mutex
	told map[string]time.Time // each item's Since, by its id
}

// announce runs the user's notify command for each new item of the inbox that
// is, or belongs to, the given id. It returns at once, and Close waits for it.
// Any goroutine may call it.
func (a *App) announce(ctx context.Context, id string) {
	ctx = context.WithoutCancel(ctx)
	aside := &App{env: a.env, dir: a.dir, paths: a.paths, engine: a.engine}
	announcer := a.announcer
	announcer.pending.Go(func() {
		user, err := config.LoadUser(aside.paths)
		if err != nil || user.Notify == nil { // every other command reports a broken file
			return
		}
		announcer.mu.Lock()
		defer announcer.mu.Unlock()
		items, err := aside.Inbox(ctx)
		aside.noteFailure(ctx, id, err)
		for _, item := range items {
			if item.ID != id && item.Run != id || item.Since.Before(announcer.began) ||
				item.Since.Equal(announcer.told[item.ID]) {
				continue
			}
			announcer.told[item.ID] = item.Since
			aside.noteFailure(ctx, item.ID, aside.notify(ctx, *user.Notify, item))
		}
	})
}

func (a *App) notify(ctx context.Context, to config.Notify, item inbox.Item) error {
	data, err := json.Marshal(item)
	if err != nil {
		return err
	}
	return a.sender(item.Repository).
		Announce(ctx, to, notify.Notice{ID: item.ID, Kind: string(item.Kind), Title: item.Title, JSON: data})
}

// sender finds no command in the repository at root.
func (a *App) sender(root string) notify.Sender {
	return notify.Sender{Env: a.env, Host: a.host(root), Dir: a.paths.Config}
}

// noteFailure records a notification that failed, which is all that comes of it.
func (a *App) noteFailure(ctx context.Context, item string, failure error) {
	if failure == nil {
		return
	}
	_ = note(ctx, a, "notify", "notify.failed", struct { // there is nowhere else to say it
		Item  string `json:"item"`
		Error string `json:"error"`
	}{Item: item, Error: failure.Error()})
}
