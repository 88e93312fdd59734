package state

import (
	"sync"
	"time"
)

// notifications remembers which items of the inbox this process has announced.
type notifications struct {
	mu   sync.Mutex
	told map[string]time.Time // when each item began to wait, by its id
}

// Notify calls send in the background, and one at a time in this process. Close waits for it.
// send asks isNew about each item that it might announce, which says yes once for an item that
// began to wait during this request. An older one is another process's to announce.
func (req *Request) Notify(send func(isNew func(id string, since time.Time) bool)) {
	n := &req.notifications
	req.held.notifying.Go(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		send(func(id string, since time.Time) bool {
			if since.Before(req.held.began) || since.Equal(n.told[id]) {
				return false
			}
			n.told[id] = since
			return true
		})
	})
}
