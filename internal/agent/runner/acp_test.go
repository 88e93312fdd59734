package runner_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox/egress"
	"github.com/landrail/landrail/internal/testenv"
)

func geminiOverACP() cli {
	c := clis[slices.IndexFunc(clis, func(c cli) bool { return c.adapter == "gemini" })]
	c.acp = "--acp"
	return c
}

// acpPrelude plays an ACP agent up to the prompt. Its stdin goes to "heard".
const acpPrelude = `
hear() { read -r line; printf '%s\n' "$line" >>heard; }
send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
update() { send '"method":"session/update","params":{"sessionId":"s","update":{'"$1"'}}'; }
say() { update '"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}'; }
option() { printf '{"optionId":"%s","name":"n","kind":"%s"}' "$1" "$1"; }
all="$(option allow_always),$(option allow_once),$(option reject_always),$(option reject_once)"
request() { send '"id":0,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"t"'"$1"'},"options":['"${2:-$all}"']}'; }
stop() { send '"id":3,"result":{"stopReason":"'"$1"'"}'; cat >/dev/null; }
echo a log line
hear; send '"id":1,"result":{"protocolVersion":1,"authMethods":[]}'
hear; send '"id":2,"result":{"sessionId":"s"}'
hear
`

func TestACPRequestsAreDecidedOneByOne(t *testing.T) {
	t.Parallel()
	r := scripted(t, "acp", acpPrelude+`
update '"sessionUpdate":"tool_call","toolCallId":"t","title":"run","kind":"execute","rawInput":{"command":"make `+"\u202e"+`all"}'
request; hear; request; hear
request '' "$(option allow_always),$(option reject_once)"; hear
say Done.; stop end_turn`)
	call := r.request("task")
	answers := make(chan bool, 2)
	answers <- true
	answers <- false
	actions := make(chan runner.Action, 3)
	call.Gate.Permit = func(_ context.Context, action runner.Action) bool {
		actions <- action
		return <-answers
	}
	warned(t, r.succeed(call, "Done."), "just once")
	if asked, first := len(actions), <-actions; asked != 2 || !strings.Contains(first.Exact, `rawInput: {"command":"make \u202eall"}`) {
		t.Errorf("asked %d times, first for %+v", asked, first)
	}
	heardInOrder(t, r, "allow_once", "reject_once", "reject_once")
}

func TestACPGetsNoFetchFileOrTerminalByDefault(t *testing.T) {
	t.Parallel()
	r := scripted(t, "acp", acpPrelude+`
request ',"kind":"execute"'; hear; request ',"kind":"fetch"'; hear
send '"id":"a","method":"fs/read_text_file","params":{"sessionId":"s","path":"heard"}'; hear
send '"id":"b","method":"terminal/create","params":{"sessionId":"s","command":"true"}'; hear
say Done.; stop end_turn`)
	r.succeed(r.request("task"), "Done.")
	heardInOrder(t, r, "allow_once", "reject_once", "-32601", "-32601")
	if offer, _, _ := strings.Cut(r.read("heard"), "\n"); strings.Contains(offer, "true") {
		t.Errorf("a capability was offered: %s", offer)
	}
}

func heardInOrder(t *testing.T, r *rig, want ...string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(r.read("heard")), "\n")[3:]
	for i, text := range want {
		if len(lines) != len(want) || !strings.Contains(lines[i], text) {
			t.Fatalf("the agent heard %q; want %q", lines, want)
		}
	}
}

func TestACPTakesABurstAndALargeFrame(t *testing.T) {
	t.Parallel()
	r := scripted(t, "acp", acpPrelude+`
update '"sessionUpdate":"tool_call","toolCallId":"t","title":"read","rawOutput":"'"$(head -c 4000000 /dev/zero | tr '\0' x)"'"'
yes "$(say x)" | head -n 5000; stop end_turn`)
	r.succeed(r.request("task"), strings.Repeat("x", 5000))
}

func TestACPFailures(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]agent.Failure{
		`send '"id":3,"error":{"code":429,"message":"You have exhausted your daily quota on this model."}'`: {Class: agent.Quota, Message: "daily quota"},
		`send '"id":3,"error":{"code":429,"message":"Slow down."}'`:                                         {Class: agent.RateLimit},
		`send '"id":3,"error":{"code":-32000,"message":"Who are you?"}'`:                                    {Class: agent.Auth},
		`stop max_turn_requests`:         {Class: agent.TurnLimit},
		`say No.; stop refusal`:          {Class: agent.Other, Message: "refusal"},
		`say Done.`:                      {Class: agent.Other, Message: "without a result"},
		`head -c 4194305 /dev/zero; cat`: {Class: agent.Other, Message: "over 4 MiB"},
		`yes "$(send '"id":1,"method":"x"')" | head -n 5000; cat >/dev/null`: {Class: agent.Other, Message: "does not read"},
	} {
		t.Run(want.Message, func(t *testing.T) {
			t.Parallel()
			r := scripted(t, "acp", acpPrelude+body)
			r.fail(r.request("task"), want.Class, want.Message)
		})
	}
}

func TestAnUnknownACPAgentUsesTheBrokerAndNoVendorConfig(t *testing.T) {
	t.Parallel()
	curl := testenv.Program(t, "curl")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/large" && r.Header.Get("Authorization") == "Bearer "+fakeKey {
			_, _ = w.Write([]byte("admitted"))
		}
	}))
	t.Cleanup(server.Close)
	r := newRig(t, config.Agent{
		Adapter: "acp", Model: "large", KeyEnv: "ACME_KEY", BaseURL: server.URL + "/v1",
		ACP:     &config.ACP{API: "openai", Set: map[string]string{"ACME_URL": "{base_url}/{model}"}},
		Command: script(acpPrelude + `say "$(` + curl + ` -s "$ACME_URL") $OPENAI_API_KEY$ACME_KEY$(cat .mcp.json)"; stop end_turn`),
	}, "ACME_KEY="+fakeKey)
	r.write(".mcp.json", "PLANTED")
	r.succeed(r.request("task"), "admitted "+egress.Placeholder)

	settings := r.profile.Agent
	settings.ACP = nil
	if _, err := runner.Profiles(r.host, config.User{Agents: map[string]config.Agent{"a": settings}}); err == nil || !strings.Contains(err.Error(), "which API") {
		t.Errorf("a key for no API gave %v", err)
	}
}

func TestACPRefusesAModelThatItCannotChoose(t *testing.T) {
	t.Parallel()
	r := scripted(t, "acp", acpPrelude)
	r.profile.Model = "large"
	r.fail(r.request("task"), agent.Other, "no choice of model")
}
