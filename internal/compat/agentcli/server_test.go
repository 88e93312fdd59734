package agentcli

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/jsonl"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"agentcli.ping"}`

var frames = []struct {
	frame, id string
	code      int
}{
	{"\ufeff" + ping + "\r", "1", 0},
	{`{"jsonrpc":"2.0", "id" : null ,"method":"agentcli.ping"}`, "null", 0},
	{`{"jsonrpc":"2.0","id":"日本","method":"agentcli.ping"}`, `"日本"`, 0},
	{`{"jsonrpc":"2.0","id": {},"method":"agentcli.ping"}`, "null", codeBadRequest},
	{`{"jsonrpc":"2.0","id":1,"METHOD":"agentcli.ping"}`, "1", codeBadRequest},
	{`{"jsonrpc":"2.0","id":1,"method":7}`, "1", codeBadRequest},
	{`{"jsonrpc":"2.0","id":1,"method":"agentcli.schema","params":{"target":7}}`, "1", codeBadParams},
	{`{"jsonrpc":"2.0","id":1,"method":"agentcli.inspect","params":{"limit":1.5}}`, "1", codeBadParams},
	{`{"jsonrpc":"2.0","id":1,"method":"agentcli.inspect","params":{"fields":[1]}}`, "1", codeBadParams},
	{"null", "null", codeBadRequest},
	{"\"\xff\"", "null", codeParse},
	{ping + ping, "null", codeParse},
}

func TestEachFrameGetsOneReplyAndTheServerGoesOn(t *testing.T) {
	check := func(frame, id string, code int) {
		var out bytes.Buffer
		if err := Serve(t.Context(), Options{}, strings.NewReader(frame+"\n"+ping), &out); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")
		var reply struct {
			ID    json.RawMessage
			Error struct{ Code int }
		}
		if len(lines) != 3 || json.Unmarshal([]byte(lines[1]), &reply) != nil || string(reply.ID) != id || reply.Error.Code != code || !strings.Contains(lines[2], "pong") {
			t.Errorf("%.80q got\n%s", frame, &out)
		}
	}
	for _, c := range frames {
		check(c.frame, c.id, c.code)
	}
	check(ping+strings.Repeat(" ", jsonl.Limit), "null", codeBadRequest)
	check(strings.Repeat("[", 1<<20), "null", codeParse)
}

func TestAnInternalErrorGoesOnlyToTheLog(t *testing.T) {
	var logged string
	s := server{Options: Options{Log: func(why *fault.Error) { logged = why.Message }}}
	failed := s.failureOf(errors.New("planted"))
	if reply, _ := json.Marshal(failed); failed.Code != codeInternal || bytes.Contains(reply, []byte("planted")) || !strings.Contains(logged, "planted") {
		t.Errorf("replied %s, logged %q", reply, logged)
	}
}

// FuzzParse calls no method, since some start programs.
func FuzzParse(f *testing.F) {
	for _, c := range frames {
		f.Add([]byte(c.frame))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		r, failed := parse(frame)
		if reply, err := json.Marshal(response{ID: r.id, Error: failed}); err != nil || bytes.ContainsAny(reply, "\r\n") {
			t.Fatalf("the reply is no frame: %q, %v", reply, err)
		}
		if failed == nil && (r.method == "" || !json.Valid(frame)) {
			t.Fatal("it was taken for a request")
		}
		if p, err := decode[inspectParams](r.params); err != nil && !fault.Is(err, fault.Usage) || err == nil && p.Limit < 0 {
			t.Fatalf("params gave %+v, %v", p, err)
		}
	})
}
