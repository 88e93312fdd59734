package adapter

import (
	"bytes"
	"encoding/json"
	"path"

	"github.com/landrail/landrail/internal/agent"
)

// Each function here that takes files adds the Request's session to them, and returns the CLI's arguments for it.

func (claude) sessionFormat() sessionFormat {
	return sessionFormat{pattern: "projects/*/" + uuidPattern + ".jsonl"}
}

// claudeSession leaves out the lines that hold the cost so far. Claude Code would add that to
// what it reports, and count it against the ceiling of this call.
func claudeSession(r Request, files map[string][]byte) []string {
	if r.Session == nil {
		return []string{"--no-session-persistence"}
	}
	if !r.Session.Begun() {
		return nil
	}
	const costType = "cost-state"
	var kept []byte
	for line := range bytes.Lines(r.Session.Lines) {
		var entry struct {
			Type string `json:"type"`
		}
		if !bytes.Contains(line, []byte(costType)) || json.Unmarshal(line, &entry) != nil || entry.Type != costType {
			kept = append(kept, line...)
		}
	}
	files[r.Session.Name] = kept
	return []string{"--resume=" + r.Session.id()}
}

func (codex) sessionFormat() sessionFormat {
	return sessionFormat{
		pattern:     "sessions/*/*/*/rollout-*-" + uuidPattern + ".jsonl",
		firstIsMain: true,
		// The counts stay in the file, because Codex compacts a conversation by them.
		carried: func(lines []byte) agent.Usage { return scanCodexSession(bytes.NewReader(lines)).Usage },
	}
}

// codexSession returns a subcommand, which must follow every flag. Without --cd, Codex would work
// in the folder in which the session began, which may be another run's by now.
func codexSession(r Request, files map[string][]byte) []string {
	if !r.Session.Begun() {
		return nil
	}
	files[r.Session.Name] = r.Session.Lines
	return []string{"--cd=" + r.Dir, "resume", r.Session.id()}
}

func (gemini) sessionFormat() sessionFormat {
	return sessionFormat{pattern: ".gemini/tmp/*/chats/session-*.jsonl"}
}

// geminiSession imports the session, because --resume finds one only from the folder in which it began.
func geminiSession(r Request, files map[string][]byte) []string {
	if !r.Session.Begun() {
		return nil
	}
	const name = "earlier-session.jsonl"
	files[name] = r.Session.Lines
	return []string{"--session-file=" + path.Join(r.Home, name)}
}

func (pi) sessionFormat() sessionFormat { return sessionFormat{pattern: "conversation/*.jsonl"} }

// omp keeps its sessions in another way than pi.
func (omp) sessionFormat() sessionFormat { return sessionFormat{} }

// piSession moves the session to the Request's folder, because pi works in the one that the first line names.
func piSession(r Request, files map[string][]byte) []string {
	if r.Session == nil {
		return []string{"--no-session"}
	}
	const name = "conversation/session.jsonl"
	first, rest, _ := bytes.Cut(r.Session.Lines, []byte("\n"))
	var header map[string]json.RawMessage
	if json.Unmarshal(first, &header) == nil && header != nil {
		header["cwd"] = encoded(r.Dir)
		files[name] = bytes.Join([][]byte{bytes.TrimSpace(encoded(header)), rest}, []byte("\n"))
	}
	return []string{"--session", path.Join(r.Home, name)}
}
