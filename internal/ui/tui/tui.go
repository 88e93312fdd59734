// Package tui is the terminal interface. It only calls package app, and hands
// agents' work to other processes, so closing it stops nothing.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/safetext"
)

// How often the journal is probed, and how often everything is read although it
// has not moved: neither a process's death nor the passing of time is recorded.
const (
	probeInterval  = 300 * time.Millisecond
	rereadAtWork   = 3 * time.Second
	rereadWhenIdle = time.Minute
)

// Options say for whom and where the interface runs.
type Options struct {
	State   *state.State
	Dir     string // absolute
	In, Out *os.File
	Colour  bool
}

// A backend is what the model shares with its goroutines.
type backend struct {
	Options
	ctx        context.Context
	send       func(tea.Msg)
	atWork     atomic.Bool
	operations sync.WaitGroup
}

// Run shows the interface until the person leaves or ctx ends. It then waits for
// any operation that is under way in this process, such as a landing.
func Run(ctx context.Context, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b := &backend{Options: options, ctx: ctx}
	m := newModel(b)
	settings := []tea.ProgramOption{
		tea.WithContext(ctx),
		tea.WithoutSignalHandler(),
		tea.WithEnvironment(options.State.Env()),
		tea.WithInput(options.In),
		tea.WithOutput(options.Out),
	}
	if !options.Colour {
		settings = append(settings, tea.WithColorProfile(colorprofile.ASCII))
	}
	program := tea.NewProgram(m, settings...)
	b.send = program.Send
	go b.watch()
	_, err := program.Run()
	if ctx.Err() != nil && errors.Is(err, tea.ErrProgramKilled) {
		err = nil
	}
	cancel()
	for _, op := range m.pending {
		fmt.Fprintf(options.Out, "still %s\n", op.label)
	}
	b.operations.Wait()
	for _, op := range m.pending {
		fmt.Fprintln(options.Out, safetext.Text(op.result.notice().text))
	}
	return err
}

func (b *backend) open() *app.App { return app.New(b.State, b.Dir) }

// with gives use an App of its own in dir.
func (b *backend) with(dir string, use func(*app.App) error) error {
	a := app.New(b.State, dir)
	defer a.Close()
	return use(a)
}

// moved says that what is on screen may be out of date.
type moved struct{}

// watch reports changes to the journal. It is silent while nothing happens, so an idle interface does not redraw.
func (b *backend) watch() {
	a := b.open()
	defer a.Close()
	ticker := time.NewTicker(probeInterval)
	defer ticker.Stop()
	var mark int64
	for told := (time.Time{}); ; {
		interval := rereadWhenIdle
		if b.atWork.Load() {
			interval = rereadAtWork
		}
		var changed bool
		mark, changed, _ = a.History.Changed(b.ctx, mark) // the next read shows an error that lasts
		if changed || time.Since(told) > interval {
			told = time.Now()
			b.send(moved{})
		}
		select {
		case <-b.ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
