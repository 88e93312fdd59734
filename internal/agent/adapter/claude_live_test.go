package adapter

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"
)

const (
	liveInit      = `{"type":"system","subtype":"init"}`
	liveReply     = `{"type":"assistant","parent_tool_use_id":null}`
	liveSuccess   = `{"type":"result","subtype":"success","is_error":false}`
	liveAbortion  = `{"type":"result","subtype":"error_during_execution","is_error":true}`
	liveAPIFailed = `{"type":"result","subtype":"success","is_error":true}`
)

// A liveRig plays Claude Code, which has started and been sent one note.
type liveRig struct {
	*testing.T
	LiveInput
	stdin *bufio.Reader
	note  string // its id
	sent  time.Time
}

func newLiveRig(t *testing.T) *liveRig {
	r := &liveRig{T: t, LiveInput: NewLiveInput(claude{}), sent: time.Unix(1000, 0)}
	r.stdin = bufio.NewReader(r.Open(t.Context(), strings.NewReader("")))
	r.Line([]byte(liveInit))
	r.Send("NOTE", r.sent)
	r.Hurry(r.sent)
	r.note = r.read("NOTE")
	return r
}

// read requires the next line of input to contain want, and returns its id.
func (r *liveRig) read(want string) string {
	r.Helper()
	line, err := r.stdin.ReadBytes('\n')
	var message struct{ UUID string }
	if err != nil || json.Unmarshal(line, &message) != nil || !strings.Contains(string(line), want) {
		r.Fatalf("read %q, %v; want %q", line, err, want)
	}
	return message.UUID
}

func (r *liveRig) progress(id, state string) {
	r.Line([]byte(`{"type":"command_lifecycle","command_uuid":"` + id + `","state":"` + state + `"}`))
}

func (r *liveRig) result(line string, last bool, answered int) {
	r.Helper()
	if got := r.Line([]byte(line)); got != last || r.Answered() != answered {
		r.Fatalf("last is %t with %d answered; want %t with %d", got, r.Answered(), last, answered)
	}
	if !last {
		return
	}
	if rest, err := io.ReadAll(r.stdin); len(rest) > 0 || err != nil {
		r.Fatalf("the input goes on with %q, %v", rest, err)
	}
}

func TestANoteAtTheEndOfATurnGetsAnother(t *testing.T) {
	t.Parallel()
	r := newLiveRig(t)
	r.Line([]byte(liveReply))
	r.result(liveSuccess, false, 0)
	r.progress(r.note, "started")
	r.Line([]byte(liveReply))
	r.result(liveSuccess, true, 1)
	r.Send("TOO LATE", r.sent)
	if r.Hurry(r.sent.Add(time.Hour)) || r.Answered() != 1 {
		t.Error("a note after the last turn counted, or ended a call that has its result")
	}
}

func TestOnlyTheModelsOwnReplyConfirmsANote(t *testing.T) {
	t.Parallel()
	r := newLiveRig(t)
	r.progress(r.note, "started")
	r.Line([]byte(`{"type":"assistant","parent_tool_use_id":"subagent"}`))
	r.Line([]byte(`{"type":"assistant","error":"server_error"}`))
	r.result(liveAPIFailed, true, 0)
}

func TestAnInterruptThatComesLateDoesNotFailTheCall(t *testing.T) {
	t.Parallel()
	r := newLiveRig(t)
	r.progress(r.note, "queued")
	if r.Hurry(r.sent.Add(claudePatience)) {
		t.Fatal("gave up before it interrupted")
	}
	r.read("interrupt")
	r.progress(r.note, "started")
	r.result(liveAbortion, false, 0)
	r.progress(r.read(claudeGoOn), "started")
	r.Line([]byte(liveReply))
	r.result(liveSuccess, true, 1)
}

func TestANoteThatIsNeverTakenIsStuck(t *testing.T) {
	t.Parallel()
	silent, queued := newLiveRig(t), newLiveRig(t)
	queued.progress(queued.note, "queued")
	if !silent.Hurry(silent.sent.Add(claudePatience)) || !queued.Hurry(queued.sent.Add(claudeGivesUp)) {
		t.Error("the note would wait for ever")
	}
}

func TestASecondStartGetsTheNotesAgain(t *testing.T) {
	t.Parallel()
	r := newLiveRig(t)
	r.result(liveAPIFailed, true, 0)
	r.stdin = bufio.NewReader(r.Open(t.Context(), strings.NewReader("")))
	r.progress(r.read("NOTE"), "started")
	r.Line([]byte(liveReply))
	r.result(liveSuccess, true, 1)
}
