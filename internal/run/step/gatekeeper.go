package step

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// The kinds of question that a call asks, and their answers.
const (
	HostQuestion       = "host"
	PermissionQuestion = "permission"

	Allow = "allow"
	Deny  = "deny"
)

const (
	// maxHosts bounds the hosts that one run asks about.
	maxHosts = 16
	// maxSubject bounds a question's one line, in characters.
	maxSubject = 200
)

// A gatekeeper applies the run's posture to one call. Its questions last as long as
// the call and not as long as a connection, so that a client which gave up
// finds the answer when it tries again.
type gatekeeper struct {
	*Performer
	state  run.State
	call   context.Context
	cancel context.CancelFunc
	asking sync.WaitGroup

	mu       sync.Mutex
	log      io.Writer
	hosts    map[string]*decision // nil until the run's earlier answers are read
	warnings []string
}

// A decision may be read once done is closed.
type decision struct {
	done    chan struct{}
	allowed bool
}

func decided(allowed bool) *decision {
	d := &decision{done: make(chan struct{}), allowed: allowed}
	close(d.done)
	return d
}

func (d *decision) await(ctx context.Context) bool {
	select {
	case <-d.done:
		return d.allowed
	case <-ctx.Done():
		return false
	}
}

// newGatekeeper returns the gatekeeper of the pending call. The caller must call its end method.
func (p *Performer) newGatekeeper(ctx context.Context, state run.State, log io.Writer) *gatekeeper {
	g := &gatekeeper{Performer: p, state: state, log: log}
	g.call, g.cancel = context.WithCancel(ctx)
	return g
}

// end withdraws the questions that still wait, and returns warnings.
func (g *gatekeeper) end() []string {
	g.mu.Lock()
	g.cancel()
	g.mu.Unlock()
	g.asking.Wait()
	return g.warnings
}

func (g *gatekeeper) gate() runner.Gate {
	switch g.state.Terms.Posture {
	case config.Posture{Permissions: config.Full, Approval: config.Ask}:
		return runner.Gate{Reach: g.reach, Permit: g.permit}
	case config.Posture{Permissions: config.Full, Approval: config.Yolo}:
		return runner.Gate{
			Reach:  func(context.Context, string) bool { return true },
			Permit: func(context.Context, runner.Action) bool { return true },
		}
	}
	return runner.Gate{}
}

// activity writes a line to the call's log and to the progress.
func (g *gatekeeper) activity(line string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	fmt.Fprintf(g.log, "  %s\n", line)
	g.deps.Activity(line)
}

func (g *gatekeeper) reach(ctx context.Context, host string) bool {
	return g.decideHost(host).await(ctx)
}

// decideHost asks about a host, unless this run has already.
func (g *gatekeeper) decideHost(host string) *decision {
	g.mu.Lock()
	defer g.mu.Unlock()
	// A name that holds a secret could not be shown as it is.
	if g.call.Err() != nil || g.deps.Redactor.String(host) != host {
		return decided(false)
	}
	if err := g.loadAnswers(); err != nil {
		g.warn("a host was denied, because the run's answers could not be read: " + err.Error())
		return decided(false)
	}
	if g.hosts[host] == nil {
		if len(g.hosts) >= maxHosts {
			g.warn(fmt.Sprintf("the run has asked about %d hosts, so further ones were denied unasked", maxHosts))
			return decided(false)
		}
		g.hosts[host] = g.ask(journal.Question{Kind: HostQuestion, Subject: host})
	}
	return g.hosts[host]
}

func (g *gatekeeper) loadAnswers() error {
	if g.hosts != nil {
		return nil
	}
	questions, err := g.deps.Operator.Questions(context.WithoutCancel(g.call), g.state.Run)
	if err != nil {
		return err
	}
	g.hosts = map[string]*decision{}
	for _, q := range questions {
		if q.Kind == HostQuestion && q.Answer != "" {
			g.hosts[q.Subject] = decided(q.Answer == Allow)
		}
	}
	return nil
}

func (g *gatekeeper) permit(ctx context.Context, action runner.Action) bool {
	g.mu.Lock()
	d := g.ask(
		journal.Question{
			Kind:    PermissionQuestion,
			Subject: g.subject(action.Title),
			Detail:  g.deps.Redactor.String(action.Exact),
		},
	)
	g.mu.Unlock()
	return d.await(ctx)
}

// subject shortens text to the single redacted line that heads a question.
func (p *Performer) subject(text string) string {
	line := []rune(p.deps.Redactor.String(safetext.Line(p.deps.Redactor.String(text))))
	if len(line) > maxSubject {
		line = append(line[:maxSubject], '…')
	}
	return string(line)
}

// ask puts a question to the person without waiting for the answer. The caller holds g.mu.
func (g *gatekeeper) ask(q journal.Question) *decision {
	if g.call.Err() != nil {
		return decided(false)
	}
	q.Run = g.state.Run
	q.Agent = g.state.Pending.Agent
	q.Choices = []string{Allow, Deny}
	d := &decision{done: make(chan struct{})}
	g.asking.Go(func() {
		defer close(d.done)
		q, err := g.deps.Operator.Ask(g.call, q, func(q journal.Question) {
			g.activity(fmt.Sprintf("waits for `%s` on the %s %s", q.Command(), q.Kind, q.Subject))
		})
		if err != nil {
			g.mu.Lock()
			defer g.mu.Unlock()
			g.warn("a request was denied, because it could not be put to you: " + err.Error())
		} else if q.Answer != "" {
			d.allowed = q.Answer == Allow
			g.activity(q.ID + " was answered: " + q.Answer)
		}
	})
	return d
}

// warn adds a warning once. The caller holds g.mu.
func (g *gatekeeper) warn(text string) {
	if !slices.Contains(g.warnings, text) {
		g.warnings = append(g.warnings, text)
	}
}
