package web

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/sandbox/ingress"
)

const (
	// maxTries bounds the programs that run at once, each of which holds a private copy.
	maxTries = 8
	// tryOutputLimit is how much of the end of a program's output the page shows, in bytes.
	tryOutputLimit = 64 << 10
)

// tries holds the latest try of each run. They live in memory, and end with the server.
type tries struct {
	mu    sync.Mutex
	byRun map[string]*tryProcess
}

// A tryState is what is known of one try so far.
type tryState struct {
	ID, Run, Tree string
	// Command is the person's line of shell. For the project's server, it is "" until set-up is over.
	Command string
	// From says where the project's server was found.
	From      string
	Addresses []ingress.Address
	// Started means that set-up is over, and Stopped that the person ended it.
	Started, Ended, Stopped bool
	Exit                    int
	Withheld                []check.Hint
	Failure                 *fault.Error
}

// A tryProcess is a program that runs, or has run, on a candidate.
type tryProcess struct {
	output *proc.Tail
	cancel context.CancelFunc
	done   chan struct{}

	mu    sync.Mutex
	state tryState
}

func (t *tries) of(run string) *tryProcess {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byRun[run]
}

// replace makes next the run's latest try, and returns the one before it, or nil.
func (t *tries) replace(run string, next *tryProcess) (*tryProcess, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var others []string
	for other, process := range t.byRun {
		if other != run && !process.snapshot().Ended {
			others = append(others, other)
		}
	}
	if len(others) >= maxTries {
		return nil, fault.New(fault.WrongState, "%d runs are being tried already", len(others)).
			Then("stop one on its page, such as that of run %s", slices.Min(others))
	}
	if t.byRun == nil {
		t.byRun = map[string]*tryProcess{}
	}
	earlier := t.byRun[run]
	t.byRun[run] = next
	return earlier, nil
}

// beginTry starts a program in the background, in place of the run's earlier one.
func (s *Server) beginTry(state tryState) error {
	ctx, cancel := context.WithCancel(s.ctx)
	state.ID = rand.Text()
	process := &tryProcess{
		output: proc.NewTail(tryOutputLimit), cancel: cancel, done: make(chan struct{}), state: state,
	}
	earlier, err := s.tries.replace(state.Run, process)
	if err != nil {
		cancel()
		return err
	}
	s.background(func(context.Context) {
		defer close(process.done)
		defer cancel()
		if earlier != nil {
			earlier.stop()
		}
		s.runTry(ctx, process)
	})
	return nil
}

func (s *Server) runTry(ctx context.Context, process *tryProcess) {
	update := func(change func(*tryState)) {
		process.mu.Lock()
		change(&process.state)
		process.mu.Unlock()
		s.changes.announce()
	}
	asked := process.snapshot()
	request := runs.TryRequest{
		Tree:          asked.Tree,
		KeepInputOpen: true,
		Started: func(tried runs.Tried) {
			update(func(t *tryState) {
				t.Started, t.From, t.Tree = true, tried.From, tried.Tree
				if t.Command == "" {
					t.Command = tried.Command
				}
			})
		},
		Opened: func(address ingress.Address) {
			update(func(t *tryState) {
				samePort := func(old ingress.Address) bool { return old.Port == address.Port }
				t.Addresses = append(slices.DeleteFunc(slices.Clone(t.Addresses), samePort), address)
			})
		},
	}
	request.Streams.Out, request.Streams.Err = process.output, process.output
	if asked.Command != "" {
		request.Args = []string{"/bin/sh", "-c", asked.Command}
	}
	services := s.open(s.Dir)
	tried, err := services.Runs.Try(ctx, asked.Run, request)
	services.Close()
	update(func(t *tryState) {
		t.Ended, t.Stopped, t.Addresses = true, ctx.Err() != nil, nil
		t.Exit, t.Withheld = tried.Exit, tried.Withheld
		if err != nil && !t.Stopped {
			t.Failure = fault.From(err)
		}
	})
}

func (p *tryProcess) snapshot() tryState {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// stop returns once every process of the sandbox is dead.
func (p *tryProcess) stop() {
	p.cancel()
	<-p.done
}
