package adapter

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// claudePatience is how long a message waits for the running tool or reply before that is interrupted.
	claudePatience = 5 * time.Second
	// claudeGivesUp is how long a message may wait in all.
	claudeGivesUp = 15 * time.Second
)

const (
	claudeInterrupt = `{"type":"control_request","request_id":"landrail","request":{"subtype":"interrupt"}}` + "\n"
	claudeGoOn      = "That interruption was not meant to stop you. Go on with your task."
)

// claudeLive keeps Claude Code's stream-json input open. Claude Code queues a message, and adds it to the
// request after the running tool, or starts a new turn with it. Every turn ends in a result, whose cost is
// that of all turns so far. It reports the progress of each message that has a uuid.
type claudeLive struct {
	mu sync.Mutex
	claudeExchange
}

// A claudeExchange is the state of one start of the CLI.
type claudeExchange struct {
	messages []claudeMessage
	unsent   [][]byte
	wake     chan struct{}
	// readyAt is when Hurry first found a message waiting for a CLI that had started.
	readyAt    time.Time
	started    bool
	interrupts int // that were sent, and have not ended a turn
	over       bool
}

// A claudeMessage is one message after the prompt, and how far it has come.
type claudeMessage struct {
	id, text string
	sent     time.Time
	// own marks a message of the adapter's, which is not counted.
	own                              bool
	queued, hurried, taken, answered bool
}

func (claude) newLiveInput() LiveInput { return &claudeLive{} }

func (l *claudeLive) Open(ctx context.Context, first io.Reader) io.Reader {
	l.mu.Lock()
	defer l.mu.Unlock()
	earlier := l.messages
	l.claudeExchange = claudeExchange{wake: make(chan struct{}, 1)}
	for _, message := range earlier {
		if !message.own {
			l.send(claudeMessage{text: message.text, sent: message.sent})
		}
	}
	stdin, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.Close() })
	go l.write(ctx, l.wake, writer)
	return io.MultiReader(first, stdin)
}

// write passes on the unsent lines. It has a goroutine of its own, since the CLI may be slow to read.
func (l *claudeLive) write(ctx context.Context, wake <-chan struct{}, stdin io.WriteCloser) {
	defer stdin.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
		}
		lines, over := l.takeUnsent(ctx)
		if over {
			return
		}
		for _, line := range lines {
			if _, err := stdin.Write(line); err != nil {
				return
			}
		}
	}
}

func (l *claudeLive) takeUnsent(ctx context.Context) (lines [][]byte, over bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.over || ctx.Err() != nil { // the lines may be for the next start
		return nil, true
	}
	lines, l.unsent = l.unsent, nil
	return lines, false
}

func (l *claudeLive) wakeWriter() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *claudeLive) Send(text string, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.send(claudeMessage{text: text, sent: now})
}

func (l *claudeLive) send(message claudeMessage) {
	message.id = uuid.NewString()
	var input struct {
		claudeInput
		UUID string `json:"uuid"`
	}
	input.Type, input.UUID, input.Message.Role = "user", message.id, "user"
	input.Message.Content = []claudeInputBlock{{Type: "text", Text: message.text}}
	l.messages = append(l.messages, message)
	l.unsent = append(l.unsent, append(encoded(input), '\n'))
	l.wakeWriter()
}

// A claudeProgress is what a line of output says about turns and messages.
type claudeProgress struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Command string `json:"command_uuid"`
	State   string `json:"state"`
	Error   string `json:"error"`
	IsError bool   `json:"is_error"`
	// Parent is set for a subagent's message.
	Parent string `json:"parent_tool_use_id"`
}

func (l *claudeLive) Line(line []byte) bool {
	var event claudeProgress
	_ = json.Unmarshal(line, &event) // what cannot be read says nothing
	l.mu.Lock()
	defer l.mu.Unlock()
	l.started = l.started || event.Type != ""
	for i := range l.messages {
		message := &l.messages[i]
		switch {
		case event.Type == "command_lifecycle" && event.Command == message.id:
			message.queued = true
			message.taken = message.taken || event.State == "started"
		case event.Type == "assistant" && event.Error == "" && event.Parent == "":
			message.answered = message.taken
		}
	}
	return event.Type != "result" || l.endTurn(event)
}

// endTurn reports whether a result is the last, and if so closes the input.
func (l *claudeLive) endTurn(result claudeProgress) (last bool) {
	waiting := slices.ContainsFunc(l.messages, func(m claudeMessage) bool { return !m.taken })
	switch {
	case l.over:
	case result.Subtype == "error_during_execution" && l.interrupts > 0:
		l.interrupts--
		if !waiting { // the message was taken just before the interrupt, which then ended its own turn
			l.send(claudeMessage{text: claudeGoOn, own: true})
		}
		return false
	case waiting && !result.IsError:
		return false
	}
	l.over = true
	l.wakeWriter()
	return true
}

func (l *claudeLive) Hurry(now time.Time) (stuck bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	oldest := slices.IndexFunc(l.messages, func(m claudeMessage) bool { return !m.taken })
	if l.over || !l.started || oldest < 0 {
		return false
	}
	if l.readyAt.IsZero() {
		l.readyAt = now
	}
	message := &l.messages[oldest]
	if message.sent.IsZero() {
		message.sent = now
	}
	switch waited := min(now.Sub(message.sent), now.Sub(l.readyAt)); {
	case waited < claudePatience:
	case !message.queued, waited >= claudeGivesUp: // a version that reports no progress can prove no delivery
		return true
	case !message.hurried:
		for i := range l.messages {
			l.messages[i].hurried = true
		}
		l.interrupts++
		l.unsent = append(l.unsent, []byte(claudeInterrupt))
		l.wakeWriter()
	}
	return false
}

func (l *claudeLive) Answered() (count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, message := range l.messages {
		if message.own {
			continue
		}
		if !message.answered {
			break
		}
		count++
	}
	return count
}
