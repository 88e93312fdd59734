package web

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

// How often the journal is probed, and how often pages are read again although it has not moved:
// an agent's activity, a process's death and the passing of time are not recorded there.
const (
	probeInterval  = 500 * time.Millisecond
	probeWhenIdle  = time.Second
	rereadAtWork   = 2 * time.Second
	rereadWhenIdle = 5 * time.Minute
)

// changes tells the open event streams that what is on screen may be out of date.
type changes struct {
	mu      sync.Mutex
	streams map[chan struct{}]bool
}

// announce never waits. Announcements that a stream has not yet sent count as one.
func (c *changes) announce() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for stream := range c.streams {
		select {
		case stream <- struct{}{}:
		default:
		}
	}
}

// subscribe returns a stream that starts with one announcement, for whatever happened before it.
func (c *changes) subscribe() (stream chan struct{}, cancel func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.streams == nil {
		c.streams = map[chan struct{}]bool{}
	}
	stream = make(chan struct{}, 1)
	stream <- struct{}{}
	c.streams[stream] = true
	return stream, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.streams, stream)
	}
}

func (c *changes) watched() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.streams) > 0
}

func (s *Server) liveRoutes() []route {
	return []route{{pattern: "GET /events", handle: s.streamChanges}}
}

// streamChanges sends server-sent events. They carry nothing: a page fetches what it shows.
func (s *Server) streamChanges(r *request) error {
	stream, cancel := s.changes.subscribe()
	defer cancel()
	r.w.Header().Set("Content-Type", "text/event-stream")
	for {
		select {
		case <-r.ctx.Done():
			return nil
		case <-stream:
			// A failed write ends the request's context.
			_, _ = io.WriteString(r.w, "data: changed\n\n")
			_ = http.NewResponseController(r.w).Flush()
		}
	}
}

// watch announces changes to the journal. It reads nothing while no page is open.
func (s *Server) watch(ctx context.Context) {
	var mark int64
	reread, told := rereadWhenIdle, time.Now()
	for {
		interval := probeInterval
		if reread == rereadWhenIdle && time.Since(told) > rereadAtWork {
			interval = probeWhenIdle
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		if !s.changes.watched() {
			continue
		}
		a := s.open(s.Dir)
		var changed bool
		mark, changed, _ = a.History.Changed(ctx, mark) // a page shows an error that lasts
		if changed || time.Since(told) >= reread {
			reread, told = rereadWhenIdle, time.Now()
			if atWork, _ := a.History.AtWork(ctx); len(atWork) > 0 {
				reread = rereadAtWork
			}
			s.changes.announce()
		}
		a.Close()
	}
}
