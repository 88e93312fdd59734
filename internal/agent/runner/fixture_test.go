package runner_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

const fakeKey = "fake-key-0123456789abcdef"

// A rig is one user with one agent, "a", and a workspace.
type rig struct {
	t                    *testing.T
	host                 proc.Env
	state, work, scratch string
	redactor             *redact.Redactor
	runner               *runner.Runner
	profile              agent.Profile
}

func newRig(t *testing.T, settings config.Agent, variables ...string) *rig {
	t.Helper()
	testenv.Slow(t)
	dir := t.TempDir()
	r := &rig{
		t: t, host: testenv.Env(t).With(variables...), redactor: redact.New(),
		state: filepath.Join(dir, "state"), scratch: filepath.Join(dir, "scratch"), work: t.TempDir(),
	}
	r.runner = runner.New(r.host, sandboxtest.Backend(t), r.state, r.redactor)
	profiles, err := runner.Profiles(r.host, config.User{Agents: map[string]config.Agent{"a": settings}})
	check(t, err)
	r.profile = profiles[len(profiles)-1]
	return r
}

// scripted is a rig whose CLI is a shell script, with a key if its adapter takes one.
func scripted(t *testing.T, adapter, body string) *rig {
	t.Helper()
	return newRig(t, config.Agent{Adapter: adapter, Command: script(body)}, "ANTHROPIC_API_KEY="+fakeKey, "OPENAI_API_KEY="+fakeKey)
}

func script(body string) []string { return []string{"/bin/sh", "-c", body, "agent"} }

func (r *rig) place(access sandbox.Access) sandbox.Spec {
	// opencode runs on Bun, whose most thorough compiler costs more than it saves in one short call.
	env := r.host.Operational().With("BUN_JSC_useFTLJIT=0")
	return sandbox.Spec{
		Dir: r.work, Env: env, Scratch: r.scratch,
		Mounts: []sandbox.Mount{{Source: r.work, Access: access}},
	}
}

func (r *rig) request(prompt string) runner.Call {
	return runner.Call{Profile: r.profile, Role: agent.Implementer, Prompt: prompt, Timeout: 2 * time.Minute, Sandbox: r.place(sandbox.Writable)}
}

func (r *rig) call(c runner.Call) agent.Outcome {
	r.t.Helper()
	outcome, err := r.runner.Call(r.t.Context(), c)
	check(r.t, err)
	return outcome
}

// succeed makes a call that must end with this answer.
func (r *rig) succeed(c runner.Call, answer string) agent.Outcome {
	r.t.Helper()
	outcome := r.call(c)
	if outcome.Failure != nil || outcome.Answer != answer {
		r.t.Fatalf("got %.500q, %+v; want %q", outcome.Answer, outcome.Failure, answer)
	}
	return outcome
}

// fail makes a call that must fail with this class, and with text in its message.
func (r *rig) fail(c runner.Call, class agent.Class, text string) agent.Outcome {
	r.t.Helper()
	outcome := r.call(c)
	if f := outcome.Failure; f == nil || f.Class != class || !strings.Contains(f.Message, text) {
		r.t.Fatalf("got %q, %+v; want class %s with %q", outcome.Answer, f, class, text)
	}
	return outcome
}

func (r *rig) write(name, content string) {
	r.t.Helper()
	path := filepath.Join(r.work, name)
	check(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(r.t, os.WriteFile(path, []byte(content), 0o700))
}

// read returns "" for a file that is not in the workspace.
func (r *rig) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.work, name))
	return string(content)
}

func (r *rig) login(credential string) {
	r.t.Helper()
	check(r.t, r.runner.ImportLogin(r.profile, strings.NewReader(credential)))
}

func claudeLogin(access, refresh string, life time.Duration) string {
	return fmt.Sprintf(`{"claudeAiOauth":{"accessToken":%q,"refreshToken":%q,"expiresAt":%d}}`, access, refresh, time.Now().Add(life).UnixMilli())
}

func codexLogin(access, refresh string) string {
	return fmt.Sprintf(`{"tokens":{"id_token":%q,"access_token":%q,"refresh_token":%q,"account_id":"dummy"},"last_refresh":"2020-01-01T00:00:00Z"}`, webToken(0), access, refresh)
}

func webToken(life time.Duration) string {
	claims := fmt.Appendf(nil, `{"exp":%d,"https://api.openai.com/auth":{"chatgpt_account_id":"dummy"}}`, time.Now().Add(life).Unix())
	return "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".c2ln"
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func warned(t *testing.T, outcome agent.Outcome, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(outcome.Warnings, "\n"), text) {
		t.Errorf("no warning has %q: %q", text, outcome.Warnings)
	}
}

// together makes calls at once, each of which must succeed.
func (r *rig) together(calls ...runner.Call) {
	var group sync.WaitGroup
	for _, c := range calls {
		group.Go(func() {
			if outcome, err := r.runner.Call(r.t.Context(), c); err != nil || outcome.Failure != nil {
				r.t.Errorf("got %+v, %v", outcome.Failure, err)
			}
		})
	}
	group.Wait()
}
