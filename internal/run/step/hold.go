package step

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/landrail/landrail/internal/agent"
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

// A QuestionStore puts a run's questions to a person, and reads its rivals' records.
type QuestionStore interface {
	// Ask tells asked once the question can be answered, and returns it answered
	// or, when ctx ends, withdrawn.
	Ask(ctx context.Context, q journal.Question, asked func(journal.Question)) (journal.Question, error)
	// Questions returns all that a run has asked.
	Questions(ctx context.Context, run string) ([]journal.Question, error)
	// Load returns a run as it is recorded now.
	Load(ctx context.Context, run string) (run.State, error)
}

// A hold applies the run's posture to one call. Its questions last as long as
// the call and not as long as a connection, so that a client which gave up
// finds the answer when it tries again.
type hold struct {
	*Performer
	state  run.State
	call   context.Context
	cancel context.CancelFunc
	asking sync.WaitGroup

	mu       sync.Mutex
	log      io.Writer
	hosts    map[string]*verdict // nil until the run's earlier answers are read
	warnings []string
}

// A verdict may be read once done is closed.
type verdict struct {
	done    chan struct{}
	allowed bool
}

func settled(allowed bool) *verdict {
	v := &verdict{done: make(chan struct{}), allowed: allowed}
	close(v.done)
	return v
}

func (v *verdict) await(ctx context.Context) bool {
	select {
	case <-v.done:
		return v.allowed
	case <-ctx.Done():
		return false
	}
}

// hold begins the pending call's hold, which the caller ends.
func (p *Performer) hold(ctx context.Context, state run.State, log io.Writer) *hold {
	h := &hold{Performer: p, state: state, log: log}
	h.call, h.cancel = context.WithCancel(ctx)
	return h
}

// end withdraws the questions that still wait, and returns warnings.
func (h *hold) end() []string {
	h.mu.Lock()
	h.cancel()
	h.mu.Unlock()
	h.asking.Wait()
	return h.warnings
}

func (h *hold) gate() agent.Gate {
	switch h.state.Terms.Posture {
	case config.Posture{Permissions: config.Full, Approval: config.Ask}:
		return agent.Gate{Reach: h.reach, Permit: h.permit}
	case config.Posture{Permissions: config.Full, Approval: config.Yolo}:
		return agent.Gate{
			Reach:  func(context.Context, string) bool { return true },
			Permit: func(context.Context, agent.Action) bool { return true },
		}
	}
	return agent.Gate{}
}

// activity writes a line to the call's log and to the progress.
func (h *hold) activity(line string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	fmt.Fprintf(h.log, "  %s\n", line)
	h.Activity(line)
}

func (h *hold) reach(ctx context.Context, host string) bool { return h.verdictOn(host).await(ctx) }

// verdictOn asks about a host, unless this run has already.
func (h *hold) verdictOn(host string) *verdict {
	h.mu.Lock()
	defer h.mu.Unlock()
	// A name that holds a secret could not be shown as it is.
	if h.call.Err() != nil || h.Redactor.String(host) != host {
		return settled(false)
	}
	if err := h.recall(); err != nil {
		h.warn("a host was denied, because the run's answers could not be read: " + err.Error())
		return settled(false)
	}
	if h.hosts[host] == nil {
		if len(h.hosts) >= maxHosts {
			h.warn(fmt.Sprintf("the run has asked about %d hosts, so further ones were denied unasked", maxHosts))
			return settled(false)
		}
		h.hosts[host] = h.ask(journal.Question{Kind: HostQuestion, Subject: host})
	}
	return h.hosts[host]
}

func (h *hold) recall() error {
	if h.hosts != nil {
		return nil
	}
	questions, err := h.Questions.Questions(context.WithoutCancel(h.call), h.state.Run)
	if err != nil {
		return err
	}
	h.hosts = map[string]*verdict{}
	for _, q := range questions {
		if q.Kind == HostQuestion && q.Answer != "" {
			h.hosts[q.Subject] = settled(q.Answer == Allow)
		}
	}
	return nil
}

func (h *hold) permit(ctx context.Context, action agent.Action) bool {
	h.mu.Lock()
	v := h.ask(
		journal.Question{
			Kind:    PermissionQuestion,
			Subject: h.subject(action.Title),
			Detail:  h.Redactor.String(action.Exact),
		},
	)
	h.mu.Unlock()
	return v.await(ctx)
}

// subject makes a question's one line.
func (p *Performer) subject(text string) string {
	line := []rune(p.Redactor.String(safetext.Line(p.Redactor.String(text))))
	if len(line) > maxSubject {
		line = append(line[:maxSubject], '…')
	}
	return string(line)
}

// ask needs h.mu held, and does not wait.
func (h *hold) ask(q journal.Question) *verdict {
	if h.call.Err() != nil {
		return settled(false)
	}
	q.Run = h.state.Run
	q.Agent = h.state.Pending.Agent
	q.Choices = []string{Allow, Deny}
	v := &verdict{done: make(chan struct{})}
	h.asking.Go(func() {
		defer close(v.done)
		q, err := h.Questions.Ask(h.call, q, func(q journal.Question) {
			h.Asked(q)
			h.activity(fmt.Sprintf("waits for `%s` on the %s %s", q.Command(), q.Kind, q.Subject))
		})
		if err != nil {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.warn("a request was denied, because it could not be put to you: " + err.Error())
		} else if q.Answer != "" {
			v.allowed = q.Answer == Allow
			h.activity(q.ID + " was answered: " + q.Answer)
		}
	})
	return v
}

// warn needs h.mu held.
func (h *hold) warn(text string) {
	if !slices.Contains(h.warnings, text) {
		h.warnings = append(h.warnings, text)
	}
}
