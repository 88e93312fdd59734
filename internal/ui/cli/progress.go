package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	redrawInterval = 250 * time.Millisecond
	// Where the line cannot be redrawn, a step says once that it has started,
	// and then at intervals that it is alive.
	firstHeartbeat = time.Second
	heartbeat      = 15 * time.Second
)

// progress shows a run's steps on stderr: a line for each that ends, and a
// heartbeat for the one in progress.
type progress struct {
	out  *screen
	live bool // the heartbeat is one line that is redrawn
	done chan struct{}

	mu       sync.Mutex
	step     *run.Step
	began    time.Time
	nextBeat time.Duration
	activity string
	printed  bool
}

// watch starts the heartbeat; the caller ends it with stop.
func (s *session) watch() *progress {
	p := &progress{
		out:  s.stderr,
		live: s.stderr.terminal != nil && s.env.Get("TERM") != "dumb",
		done: make(chan struct{}),
	}
	go func() {
		ticker := time.NewTicker(redrawInterval)
		defer ticker.Stop()
		for {
			select {
			case <-p.done:
				return
			case <-ticker.C:
				p.beat()
			}
		}
	}()
	return p
}

func (p *progress) stop() {
	close(p.done)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	p.step = nil
	if p.printed {
		p.out.line("")
	}
}

// Activity implements app.Progress.
func (p *progress) Activity(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.activity = line
}

// Asked implements app.Progress.
func (p *progress) Asked(question journal.Question) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	p.out.rows(report.QuestionRows(question, false)...)
	p.printed = true
}

// Note implements app.Noter.
func (p *progress) Note(line string) { p.say("team", line) }

// Stack implements runs.StackNarrator.
func (p *progress) Stack(line string) { p.say("stack", line) }

func (p *progress) say(label, line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	p.out.line("%-10s %s", label, line)
	p.printed = true
}

// took returns how long a step lasted. A team's worker may have begun it before this process was watching.
func (p *progress) took(event run.Event) time.Duration {
	switch e := event.(type) {
	case run.Called:
		return max(time.Since(p.began), time.Duration(e.Took))
	case run.Checked:
		return max(time.Since(p.began), time.Duration(e.Took))
	}
	return time.Since(p.began)
}

// Event implements app.Progress.
func (p *progress) Event(state run.State, event run.Event) {
	if counted, ok := event.(run.Counted); ok && counted.Uncommitted > 0 {
		p.say("base", leftOutNotice(counted.Uncommitted))
	}
	if run.WithinStep(event) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	if began, ok := event.(run.Began); ok {
		p.step = &began.Step
		p.began = time.Now()
		p.nextBeat = firstHeartbeat
		p.activity = ""
		return
	}
	if called, ok := event.(run.Called); ok && called.Seat != nil && p.step != nil {
		p.step = new(p.step.For(*called.Seat))
	}
	if p.step != nil {
		if outcome, shown := report.StepOutcome(*p.step, event, state); shown {
			mark := p.out.paintSeverity(outcome.Severity, outcome.Severity.Mark())
			p.out.line("%s %s %-6s %s", p.heading(), mark, report.ShortDuration(p.took(event)), outcome.Detail)
			p.printed = true
		}
	}
	switch e := event.(type) {
	case run.Checked:
		for i, result := range e.Results {
			switch {
			case result.Unrun == "":
			case i >= len(state.Terms.OwnChecks()):
				p.out.field("", "the pre-commit hook was skipped: %s", result.Unrun)
			case e.Tree == state.Terms.Base.Tree:
				p.out.field("", "the run goes without %s: %s", check.Label(result.Command, result.Dir), result.Unrun)
			}
			p.out.rows(report.HintRows(result.Withheld)...)
		}
	case run.Prepared:
		for _, warning := range e.Warnings {
			p.out.line("%-10s %s", "warning", warning)
		}
	case run.Called:
		if e.Plan != nil && !state.Terms.ApprovePlan { // otherwise the summary shows the plan
			p.out.quote(e.Plan.String())
		}
	case run.Decided, run.Steered:
		what, _, detail := report.DescribeDecision(event, state)
		p.out.line("%-10s %s", what, oneLine(detail))
	}
	p.step = nil
	if called, ok := event.(run.Called); ok && called.Seat != nil && state.Pending != nil {
		p.step = new(state.Pending.For(state.AwaitedSeats()[0]))
	}
}

func (p *progress) beat() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.step == nil || p.step.Kind == run.Edit { // an editor has the terminal
		return
	}
	elapsed := time.Since(p.began)
	line := fmt.Sprintf(
		"%s … %-6s %s",
		p.heading(),
		report.ShortDuration(elapsed.Truncate(time.Second)),
		oneLine(p.activity),
	)
	switch {
	case p.live:
		fmt.Fprint(p.out, "\r", ansi.Truncate(line, p.out.width()-1, "…"), ansi.EraseLineRight)
	case elapsed >= p.nextBeat:
		p.nextBeat, p.printed = elapsed+heartbeat, true
		p.out.line("%s", styled(ansi.Truncate(line, 160, "…")))
	}
}

func (p *progress) clear() {
	if p.live && p.step != nil {
		fmt.Fprint(p.out, "\r", ansi.EraseLineRight)
	}
}

func (p *progress) heading() styled {
	return styled(fmt.Sprintf("%-10s %-8s", report.StepName(p.step.Label()), oneLine(p.step.Agent)))
}
