package tui

import (
	"context"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
)

const (
	// tailBytes is how much of a log's end is kept.
	tailBytes = 8 << 10
	// activityInterval is the least time between two redraws for a log.
	activityInterval = 100 * time.Millisecond
)

// A follower reads the log of the selected run while that run is in progress.
type follower struct {
	run   string
	stop  context.CancelFunc
	shown string // owned by the model

	tail   []byte      // owned by the goroutine that reads the log
	latest chan string // holds the newest tail that was not sent yet
}

type activity struct {
	from *follower
	text string
}

// follow switches to another run's log. An empty id stops following.
func (m *model) follow(run string) {
	if m.follower != nil {
		if m.follower.run == run {
			return
		}
		m.follower.stop()
		m.follower = nil
	}
	if run == "" {
		return
	}
	ctx, stop := context.WithCancel(m.ctx)
	f := &follower{run: run, stop: stop, latest: make(chan string, 1)}
	m.follower = f
	go func() {
		defer close(f.latest)
		err := m.with(m.Dir, func(a *app.App) error {
			_, err := a.History.Logs(ctx, run, history.LogRequest{Follow: true}, f)
			return err
		})
		if err != nil && ctx.Err() == nil {
			_, _ = f.Write([]byte("\nthe log cannot be read: " + fault.From(err).Message)) // it cannot fail
		}
	}()
	go func() {
		for text := range f.latest {
			m.send(activity{from: f, text: text})
			time.Sleep(activityInterval)
		}
	}()
}

func (f *follower) Write(p []byte) (int, error) {
	f.tail = append(f.tail, p...)
	if extra := len(f.tail) - tailBytes; extra > 0 {
		f.tail = append(f.tail[:0], f.tail[extra:]...)
	}
	select {
	case <-f.latest:
	default:
	}
	f.latest <- string(f.tail)
	return len(p), nil
}

// activity adds as much of a log's end as fits.
func (s *sheet) activity(log string, height int) {
	if strings.TrimSpace(log) == "" {
		s.field("activity", "nothing yet")
		return
	}
	lines := wrap(strings.ReplaceAll(log, "\n\n==> ", "\n==> "), s.width-labelWidth-3)
	s.add(faint("activity"), faint("│ "), lines[max(0, len(lines)-max(height, 1)):])
}
