package shuheng

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/jsonl"
	"github.com/landrail/landrail/internal/base/proc"
)

const ping = `{"action":"gateway_status","id":"ping"}`

// homeless returns a Server with no state folder, for which every action but its status fails.
func homeless(out io.Writer) *Server {
	shared, err := state.New(proc.Env{"LANDRAIL_HOME=/dev/null/no/where"})
	if err != nil {
		panic(err) // an absolute path is all that it needs
	}
	return New(shared, "/", out, func(*fault.Error) {})
}

// converse returns "ID STATUS CODE" for each reply after the greeting, and what was written.
func converse(t *testing.T, in string) (replies []string, written string) {
	var out strings.Builder
	if err := homeless(&out).Serve(t.Context(), strings.NewReader(in)); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		var frame errorFrame
		if err := json.Unmarshal([]byte(line), &frame); err != nil || frame.Schema != gatewaySchema {
			t.Fatalf("%q is no frame: %v", line, err)
		}
		replies = append(replies, strings.TrimSpace(string(frame.ID)+" "+frame.Status+" "+frame.Code))
	}
	return replies[1:], out.String()
}

func TestEachFrameGetsOneReply(t *testing.T) {
	const malformed = "error invalid_request"
	fits := ping + strings.Repeat(" ", jsonl.Limit-len(ping))
	for _, c := range []struct{ frame, want string }{
		{`{"action":"gateway_status","args":{}}`, "running"},
		{`{"action":"gateway_status","id":null}`, "running"},
		{`{"action":"gateway_status","id":18446744073709551615}`, "18446744073709551615 running"},
		{"\ufeff\r\n \n\ufeff" + ping + "\r", `"ping" running`},
		{fits + "\r", `"ping" running`},
		{fits + " ", malformed},
		{strings.Repeat(" ", jsonl.Limit+1) + ping, malformed},
		{strings.Repeat("[", 1<<20), malformed},
		{"not JSON", malformed},
		{"null", malformed},
		{"[]", malformed},
		{ping + ping, malformed},
		{`{"action":"gateway_status` + "\xff" + `"}`, malformed},
		{`{"action":"gateway_status","id":"/etc/hosts"}`, malformed},
		{`{"action":"gateway_status","id":1.5}`, malformed},
		{`{"id":1,"Action":"gateway_status"}`, "1 " + malformed},
		{`{"id":1,"action":"gateway_status","cwd":"."}`, "1 " + malformed},
		{`{"id":1,"action":"gateway_status","args":[]}`, "1 " + malformed},
		{`{"id":1,"action":"task_status","args":{"task_id":1}}`, "1 " + malformed},
		{`{"id":1,"action":"message_send","args":{"target":"a","message":"b","check":"true"}}`, "1 " + malformed},
		{`{"id":1,"action":"accept","args":{"task_id":"1"}}`, "1 error unsupported_action"},
		{`{"id":1,"action":"agent_directory"}`, "1 error operation_failed"},
	} {
		got, _ := converse(t, c.frame+"\n"+ping) // the last line needs no ending
		if diff := cmp.Diff([]string{c.want, `"ping" running`}, got); diff != "" {
			t.Errorf("%.80q:\n%s", c.frame, diff)
		}
	}
}

// Whatever comes in, only frames go out, they quote no path, and the next request is served.
func FuzzServe(f *testing.F) {
	for _, seed := range []string{
		ping, "\ufeff\r\n[]\n\xff", `{"action":"/etc/hosts","id":"/a","/b":1}`, `{"id":-1,"action":"task_status","args":{"task_id":"1","/c":2}}`,
		`{"action":"message_send","args":{"target":"a","message":"\ud800","title":null,"task_title":"b","parent_task_id":"1"}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		replies, written := converse(t, in+"\n"+ping+"\n")
		requests := slices.DeleteFunc(strings.Split(in, "\n"), func(line string) bool { return strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) == "" })
		if len(replies) != len(requests)+1 || replies[len(requests)] != `"ping" running` || strings.Contains(written, "/") {
			t.Errorf("%d requests and a ping got:\n%s", len(requests), written)
		}
	})
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

// The script gateway_memory measures the whole process, with a journal.
func TestFramesLeaveTheHeapFlat(t *testing.T) {
	const warmUp, frames, slack = 100, 10_000, 64 << 10
	round := ping + "\nnot JSON\n" + `{"action":"land"}` + "\n" + `{"action":"task_status","args":{"task_id":"1"}}` + "\n"
	in := strings.NewReader(strings.Repeat(round, (warmUp+frames)/4+1))
	var heaps []int64
	replies := 0
	out := writerFunc(func(p []byte) (int, error) {
		if replies++; replies == warmUp || replies == warmUp+frames {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heaps = append(heaps, int64(stats.HeapAlloc)) //nolint:gosec // far below 2^63
		}
		return len(p), nil
	})
	if err := homeless(out).Serve(t.Context(), in); err != nil {
		t.Fatal(err)
	}
	runtime.KeepAlive(in)
	growth := heaps[1] - heaps[0]
	if t.Logf("%d frames grew the heap by %d bytes", frames, growth); growth > slack {
		t.Fail()
	}
}

func TestServeEnds(t *testing.T) {
	silent, client := io.Pipe()
	defer client.Close()
	ctx, cancel := context.WithCancel(t.Context())
	greeted := writerFunc(func(p []byte) (int, error) { cancel(); return len(p), nil })
	if err := homeless(greeted).Serve(ctx, silent); err != nil {
		t.Errorf("on a signal: %v", err)
	}
	gone := writerFunc(func(p []byte) (int, error) {
		if bytes.Contains(p, []byte("ping")) {
			return 0, syscall.EPIPE
		}
		return len(p), nil
	})
	if err := homeless(gone).Serve(t.Context(), io.MultiReader(strings.NewReader(ping+"\n"), silent)); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("with no reader: %v", err)
	}
}
