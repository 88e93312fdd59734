package adapter

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/landrail/landrail/internal/agent"
)

// A codexEvent is one line of `codex exec --json`.
type codexEvent struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Item    struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Message string `json:"message"`
		Command string `json:"command"`
		Tool    string `json:"tool"`
		Changes []struct {
			Path string `json:"path"`
			Kind string `json:"kind"`
		} `json:"changes"`
	} `json:"item"`
	Usage codexUsage `json:"usage"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

type codexUsage struct {
	Input  int64 `json:"input_tokens"` // with the cached ones
	Cached int64 `json:"cached_input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (u codexUsage) usage() agent.Usage {
	return agent.Usage{Input: u.Input - u.Cached, Cached: u.Cached, Output: u.Output}
}

type codexReader struct {
	activity func(string)

	answer  string
	trouble string
	closing *codexEvent
}

func (r *codexReader) Line(line []byte) bool {
	var event codexEvent
	// A field whose type has changed is left empty; the others are still read.
	_ = json.Unmarshal(line, &event)
	switch item := event.Item; event.Type {
	case "error": // often only the notice of a retry
		r.trouble = event.Message
		r.activity(event.Message)
	case "item.started":
		// What was said before a tool call is not the answer.
		r.trouble = ""
		if call := cmp.Or(item.Command, item.Tool); call != "" {
			r.answer = ""
			r.activity(call)
		}
	case "item.completed":
		if item.Type == "agent_message" {
			r.answer, r.trouble = item.Text, ""
			r.activity(item.Text)
		}
		for _, change := range item.Changes {
			r.activity(change.Kind + " " + change.Path)
		}
		r.activity(item.Message)
	case "turn.completed", "turn.failed":
		r.closing = &event
	}
	return r.closing != nil
}

func (r *codexReader) Report(exit Exit) Report {
	report := readCodexSession(exit.Home)
	switch {
	case r.closing == nil:
		report.Failure = unfinished(exit, r.trouble)
	case r.closing.Type == "turn.failed":
		report.Failure = classify(cmp.Or(r.closing.Error.Message, r.trouble, "the turn failed"), exit.Now)
	default:
		report.Answer, report.Usage = r.answer, r.closing.Usage.usage()
	}
	return report
}

// Bounds on reading a session file.
const maxSession, maxSessionLine = 256 << 20, 8 << 20

// readCodexSession reads the model and the usage from Codex's session file. The
// events name no model, and count no tokens for a turn that did not complete.
// Whatever cannot be read stays unknown.
func readCodexSession(home string) (report Report) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return report
	}
	defer root.Close()
	names, _ := fs.Glob(folders{root: root}, "sessions/*/*/*/rollout-*.jsonl")
	if len(names) == 0 {
		return report
	}
	file, err := root.OpenFile(names[0], os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return report
	}
	defer file.Close()
	return scanCodexSession(file)
}

// scanCodexSession returns the last model of a session, and the usage of all its calls.
func scanCodexSession(file io.Reader) (report Report) {
	lines := bufio.NewScanner(io.LimitReader(file, maxSession))
	lines.Buffer(nil, maxSessionLine)
	for lines.Scan() {
		var entry struct {
			Type    string `json:"type"`
			Payload struct {
				Model string `json:"model"`
				Info  struct {
					Total *codexUsage `json:"total_token_usage"`
				} `json:"info"`
			} `json:"payload"`
		}
		_ = json.Unmarshal(lines.Bytes(), &entry)
		if entry.Type == "turn_context" {
			report.Model = entry.Payload.Model
		}
		if total := entry.Payload.Info.Total; total != nil {
			report.Usage = total.usage()
		}
	}
	return report
}

// folders opens nothing but folders, so that a pipe left by the agent cannot
// make a search wait.
type folders struct{ root *os.Root }

func (f folders) Open(name string) (fs.File, error) {
	return f.root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NONBLOCK, 0)
}
