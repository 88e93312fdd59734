package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/jsonl"
	"github.com/landrail/landrail/internal/testenv"
)

const handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

const lastPing = `{"jsonrpc":"2.0","id":"last ping","method":"ping"}`

type answer struct {
	Version string `json:"jsonrpc"`
	ID      any
	Result  json.RawMessage
	Error   *struct{ Code int }
}

// options are those of a server inside a run, so that no input can start one.
func options(t testing.TB) Options {
	shared, err := state.New(testenv.Env(t).With("LANDRAIL_ROLE=implementer"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { shared.Close() })
	return Options{State: shared, Dir: t.TempDir()}
}

// exchange returns the answers to input. It fails unless the server goes on, and writes only frames.
func exchange(t *testing.T, options Options, input string) (answers []answer) {
	t.Helper()
	var out bytes.Buffer
	if err := Serve(t.Context(), options, strings.NewReader(handshake+input+"\n"+lastPing), &out); err != nil {
		t.Fatal(err)
	}
	wentOn := false
	for line := range bytes.Lines(out.Bytes()) {
		var a answer
		if err := json.Unmarshal(line, &a); err != nil || a.Version != "2.0" {
			t.Fatalf("%.200q is no frame: %v", line, err)
		}
		if wentOn = wentOn || a.ID == "last ping"; a.ID != "last ping" && a.ID != "hello" {
			answers = append(answers, a)
		}
	}
	if !wentOn {
		t.Fatalf("the server did not go on: %.500s", out.Bytes())
	}
	return answers
}

func ping(size int) string {
	const head, tail = `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"pad":"`, `"}}`
	return head + strings.Repeat("x", size-len(head)-len(tail)) + tail
}

var frames = []struct {
	name, line string
	id         any
	code       int
}{
	{"prose", "hello", nil, -32700},
	{"cut short", `{"jsonrpc":"2.0","id":1,`, nil, -32700},
	{"two on a line", ping(70) + ping(70), nil, -32700},
	{"binary", "\x00\xff\x1b[2J", nil, -32700},
	{"deep", strings.Repeat("[", 20000) + strings.Repeat("]", 20000), nil, -32700},
	{"null", "null", nil, -32600},
	{"batch", "[" + ping(70) + "]", nil, -32600},
	{"no version", `{"id":1,"method":"ping"}`, 1.0, -32600},
	{"no method", `{"jsonrpc":"2.0","id":1}`, 1.0, -32600},
	{"wrong id", `{"jsonrpc":"2.0","id":{},"method":"ping"}`, nil, -32600},
	{"unknown method", `{"jsonrpc":"2.0","id":1,"method":"land"}`, 1.0, -32601},
	{"unknown tool", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"accept"}}`, 1.0, -32602},
	{"wrong params", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":[]}`, 1.0, -32602},
	{"null params", `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":null}`, 1.0, -32600},
	{"null arguments", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"poll_run","arguments":null}}`, 1.0, 0},
	{"a tool", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_diff","arguments":{"id":"1","cursor":"a:1"},"_meta":{"threadId":7}}}`, 1.0, 0},
	{"as Windows writes it", "\r\n\uFEFF" + ping(70) + "\r\n", 1.0, 0},
	{"at the limit", ping(jsonl.Limit), 1.0, 0},
	{"over the limit", ping(jsonl.Limit + 1), nil, -32600},
}

func TestEachFrameGetsOneAnswerAndTheServerGoesOn(t *testing.T) {
	for _, frame := range frames {
		t.Run(frame.name, func(t *testing.T) {
			answers := exchange(t, options(t), frame.line)
			if len(answers) != 1 {
				t.Fatalf("%d answers", len(answers))
			}
			code := 0
			if answers[0].Error != nil {
				code = answers[0].Error.Code
			}
			if answers[0].ID != frame.id || code != frame.code {
				t.Errorf("id %v and code %d, want %v and %d", answers[0].ID, code, frame.id, frame.code)
			}
		})
	}
}

func TestAHostThatHangsUpIsNotWaitedFor(t *testing.T) {
	input := strings.Replace(handshake, `"capabilities":{}`, `"capabilities":{"roots":{}}`, 1) +
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"start_run","arguments":{"goal":"two"}}}`
	var out bytes.Buffer
	if err := Serve(t.Context(), options(t), strings.NewReader(input), &out); err != nil {
		t.Fatal(err)
	}
	if want := "the host did not list its roots: context canceled"; !strings.Contains(out.String(), want) {
		t.Errorf("no %q in %s", want, out.Bytes())
	}
}

func FuzzFrames(f *testing.F) {
	for _, frame := range frames {
		if len(frame.line) < 1000 {
			f.Add(frame.line)
		}
	}
	options := options(f)
	f.Fuzz(func(t *testing.T, input string) { exchange(t, options, input) })
}

func TestTenThousandFramesLeaveMemoryFlat(t *testing.T) {
	in, send := io.Pipe()
	receive, out := io.Pipe()
	served, options := make(chan error), options(t)
	go func() { served <- Serve(t.Context(), options, in, out) }()
	answers, sent := bufio.NewScanner(receive), 0
	heapAfter := func(first string, count int) int64 {
		go func(from int) {
			fmt.Fprint(send, first)
			for id := from; id < from+count; id++ {
				format := []string{
					`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, `{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`,
					`{"jsonrpc":"2.0","id":%d,"method":"unknown"}`, `{"id":%d,`,
					`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"get_result","arguments":{"id":"x"},"_meta":{"threadId":"%[1]d"}}}`,
				}[id%5]
				if id%20 == 1 || id%50 == 4 { // it opens the journal
					format = strings.Replace(format, `"x"`, `"1"`, 1)
				} else if id%5 == 1 {
					format = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}` + "\n" + `{"jsonrpc":"2.0","id":%[1]d,"method":"resources/list"}`
				}
				fmt.Fprintf(send, format+"\n", id)
			}
		}(sent)
		sent += count
		for range count + strings.Count(first, `"id"`) {
			if !answers.Scan() {
				t.Fatal("the answers ended: ", answers.Err())
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heapAfter(handshake, 1000)
	growth := heapAfter("", 10000) - before
	t.Logf("the heap of %d KiB grew by %d KiB", before>>10, growth>>10)
	if growth > 200<<10 { // 20 bytes a frame
		t.Errorf("the heap grew by %d KiB", growth>>10)
	}
	send.Close()
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func TestPagesJoinToTheWhole(t *testing.T) {
	for _, whole := range []string{"", strings.Repeat("x", pageSize), strings.Repeat("a line\n", pageSize/2), strings.Repeat("語", pageSize) + "\nend\n"} {
		joined := ""
		for last := false; !last; {
			w := &window{skip: len(joined)}
			for line := range strings.Lines(whole) {
				fmt.Fprint(w, line)
			}
			var text []byte
			if text, last = w.page(); len(text) > pageSize || !utf8.Valid(text) {
				t.Fatalf("a page of %d bytes, cut at %q", len(text), text[len(text)-4:])
			}
			joined += string(text)
		}
		if joined != whole {
			t.Errorf("%d bytes came back as %d", len(whole), len(joined))
		}
	}
}
