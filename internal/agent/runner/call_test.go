package runner_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
)

// done prints the answer "done" as each adapter's CLI would.
var done = map[string]string{
	"command": "echo done",
	"claude":  `echo '{"type":"result","subtype":"success","is_error":false,"result":"done"}'`,
	"codex":   `echo '{"type":"item.completed","item":{"type":"agent_message","text":"done"}}'; echo '{"type":"turn.completed"}'`,
}

const claudeTurn = `echo '{"type":"assistant","message":{"id":"1","content":[{"text":"working"}],"usage":{"input_tokens":1000,"cache_read_input_tokens":2000,"output_tokens":100}}}'`

func TestCommandGetsItsPrompt(t *testing.T) {
	t.Parallel()
	// A prompt that starts like an option gets a heading, and is otherwise unchanged.
	const small = "-n $(id) 'задача'\n\"two\"\n"
	large := strings.Repeat(small, 100_000)
	for _, c := range []struct{ way, body, prompt string }{
		{"", "seq 20000 >&2; cat > got", large}, // prints more than a pipe holds before it reads
		{"file", `cp "$1" got`, large},
		{"argv", `printf %s "$1" > got`, small},
	} {
		r := newRig(t, config.Agent{Adapter: "command", Command: script(c.body + "; echo $LANDRAIL_ROLE"), Prompt: c.way})
		outcome := r.succeed(r.request(c.prompt), "implementer")
		if r.read("got") != "Your task:\n\n"+c.prompt || outcome.Usage.CostUSD != nil {
			t.Errorf("%q: the prompt changed, or a cost was made up", c.way)
		}
		if c.way == "argv" {
			r.fail(r.request(large), agent.Other, "prompt: stdin")
		}
	}
	r := scripted(t, "command", done["command"])
	r.succeed(r.request(large), "done") // need not read it
}

func TestOnlyDeclaredThingsReachACommand(t *testing.T) {
	t.Parallel()
	const token = "declared-token-value"
	extra := t.TempDir()
	check(t, os.WriteFile(extra+"/file", []byte("visible"), 0o600))
	body := `echo "$(cat ` + extra + `/file) [$CLAUDECODE] $ACME_TOKEN"; printf 'declared-\033[0mtoken-value'; echo $ACME_TOKEN >&2; exit 1`
	r := newRig(t, config.Agent{Adapter: "command", Command: script(body), Env: []string{"ACME_TOKEN"}, Read: []string{extra}}, "ACME_TOKEN="+token, "CLAUDECODE=1")
	var shown strings.Builder
	call := r.request("")
	call.Transcript, call.Activity = &shown, func(line string) { shown.WriteString(line) }
	outcome := r.fail(call, agent.Other, "exit status 1: [redacted]")
	if outcome.Answer != "visible [] [redacted]\n[redacted]" || strings.Contains(shown.String(), token) {
		t.Errorf("answer %q, shown %q", outcome.Answer, &shown)
	}
}

// The proxy refuses an unlisted name without resolving it.
func TestRefusedHostsAreReported(t *testing.T) {
	t.Parallel()
	const client = `import urllib.request; urllib.request.urlopen("http://unlisted.invalid/")`
	r := newRig(t, config.Agent{Adapter: "command", Command: []string{testenv.Program(t, "python3"), "-c", client}})
	if outcome := r.fail(r.request(""), agent.Other, "403"); !slices.Equal(outcome.Denied, []string{"unlisted.invalid:80"}) {
		t.Errorf("denied: %q", outcome.Denied)
	}
}

// Not parallel, since it measures the whole process.
func TestAHugeLineCostsLittleAndLosesNoResult(t *testing.T) {
	for adapter, result := range done {
		r := scripted(t, adapter, "head -c 100000000 /dev/zero; echo; "+result)
		var transcript strings.Builder
		call := r.request("")
		call.Transcript = &transcript
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		warned(t, r.succeed(call, "done"), "truncated")
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 70<<20 || transcript.Len() > 1000 {
			t.Errorf("%s: allocated %d bytes, and wrote %d", adapter, used, transcript.Len())
		}
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	t.Parallel()
	r := scripted(t, "command", `echo first; yes "$(printf %050000d 0)" | head -n 400; echo last`)
	var transcript strings.Builder
	call := r.request("")
	call.Transcript = &transcript
	outcome := r.call(call)
	warned(t, outcome, "transcript was truncated")
	warned(t, outcome, "answer was truncated")
	for limit, text := range map[int]string{256 << 10: outcome.Answer, 18 << 20: strings.TrimSpace(transcript.String())} {
		if len(text) > limit || !strings.HasPrefix(text, "first") || !strings.HasSuffix(text, "last") {
			t.Errorf("%d bytes under a limit of %d, or an end is missing", len(text), limit)
		}
	}
}

func TestAResultOutlivesABadExit(t *testing.T) {
	t.Parallel()
	for _, adapter := range []string{"claude", "codex"} {
		for ending, warning := range map[string]string{"exit 1": "status 1", "sleep 600": "did not exit"} {
			t.Run(adapter+"/"+ending, func(t *testing.T) {
				t.Parallel()
				r := scripted(t, adapter, done[adapter]+"; "+ending)
				call := r.request("")
				call.Timeout = time.Hour
				warned(t, r.succeed(call, "done"), warning)
			})
		}
	}
}

func TestExitStatusAloneDecidesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		adapter, body string
		class         agent.Class
		text          string
	}{
		{"claude", `echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":529,"result":"API Error"}'`, agent.Unavailable, "API Error"},
		{"claude", claudeTurn, agent.Other, "without a result"},
		{"codex", `echo '{"type":"item.completed","item":{"type":"agent_message","text":"done"}}'`, agent.Other, "without a result"},
		{"codex", "echo 'no flag --json' >&2; seq 9000 >&2; exit 2", agent.Other, "no flag --json"},
		{"command", "seq 9000 >&2; echo 'quota exceeded' >&2; exit 1", agent.Quota, "quota exceeded"},
		{"command", "echo 'the rate limit is wrong'; exit 3", agent.Other, "exit status 3"},
	} {
		r := scripted(t, c.adapter, c.body)
		r.fail(r.request(""), c.class, c.text)
	}
	r := scripted(t, "command", "echo 'rate limit' >&2; sleep 600 & echo done")
	r.succeed(r.request(""), "done")
}

func TestTimeout(t *testing.T) {
	t.Parallel()
	r := scripted(t, "command", "sleep 600")
	call := r.request("")
	call.Timeout = 200 * time.Millisecond
	r.fail(call, agent.Timeout, "200ms")
}

func TestACancelledCallStillHasItsUsage(t *testing.T) {
	t.Parallel()
	r := scripted(t, "claude", claudeTurn+";"+claudeTurn+"; sleep 600")
	r.profile.Prices = &config.Prices{Input: 3, CachedInput: 0.5, Output: 10}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	call := r.request("")
	call.Activity = func(string) { cancel() }
	outcome, err := r.runner.Call(ctx, call)
	if u := outcome.Usage; !errors.Is(err, context.Canceled) || outcome.Failure != nil || u.Output != 100 || u.CostUSD == nil || *u.CostUSD != 0.005 {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestPricesAloneMakeNoCost(t *testing.T) {
	t.Parallel()
	r := scripted(t, "codex", done["codex"])
	r.profile.Prices = &config.Prices{Input: 1}
	if cost := r.succeed(r.request(""), "done").Usage.CostUSD; cost != nil {
		t.Errorf("no tokens were reported, yet the cost is %v", *cost)
	}
}

// The CLI's own sandbox is off, so it must not start without ours.
func TestNoSandboxNoAgent(t *testing.T) {
	t.Parallel()
	r := scripted(t, "codex", "")
	r.profile.Command = script(fmt.Sprintf("touch %s/started", r.work))
	call := r.request("")
	call.Sandbox.Mounts = append(call.Sandbox.Mounts, sandbox.Mount{Source: r.work + "/absent"})
	_, err := r.runner.Call(t.Context(), call)
	if _, started := os.Stat(r.work + "/started"); !fault.Is(err, fault.SandboxUnavailable) || started == nil {
		t.Errorf("got %v; started: %t", err, started == nil)
	}
}
