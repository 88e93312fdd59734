package runner_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox"
)

const credentialFile = "$CLAUDE_CONFIG_DIR/.credentials.json"

var (
	oldTokens = []string{"old-access-token", "old-refresh-token"}
	newTokens = []string{"new-access-token", "new-refresh-token"}
)

// loggedIn is a rig with a scripted Claude Code whose login has that long to
// live. The workspace's file "renewed" holds a refreshed one.
func loggedIn(t *testing.T, life time.Duration, body string) *rig {
	t.Helper()
	r := scripted(t, "claude", body)
	r.login(claudeLogin(oldTokens[0], oldTokens[1], life))
	r.write("renewed", claudeLogin(newTokens[0], newTokens[1], 8*time.Hour))
	return r
}

func (r *rig) stores(tokens []string) {
	r.t.Helper()
	if got := r.runner.Secrets(r.profile); !slices.Contains(got, tokens[0]) || !slices.Contains(got, tokens[1]) {
		r.t.Errorf("stored %q, want %q", got, tokens)
	}
}

func TestCallsShareALoginThatOutlastsThem(t *testing.T) {
	t.Parallel()
	// Each waits for the other, and then tries to replace the login.
	r := loggedIn(t, time.Hour, "cat "+credentialFile+" >> lent; echo >> here; until [ $(wc -l < here) = 2 ]; do sleep 0.05; done; "+
		"cp renewed "+credentialFile+"; "+done["claude"])
	r.together(r.request(""), r.request(""))
	if lent := r.read("lent"); !strings.Contains(lent, oldTokens[0]) || strings.Contains(lent, oldTokens[1]) {
		t.Errorf("lent %s", lent)
	}
	r.stores(oldTokens)
}

func TestOneCallAtATimeMayRefresh(t *testing.T) {
	t.Parallel()
	r := loggedIn(t, 5*time.Minute, "if grep -q old-refresh "+credentialFile+"; then echo spent >> log; sleep 0.5; cp renewed "+credentialFile+"; fi; "+
		"grep -q new-access "+credentialFile+" && "+done["claude"])
	r.together(r.request(""), r.request(""), r.request(""))
	if log := r.read("log"); log != "spent\n" {
		t.Errorf("the refresh token was %q", log)
	}
	r.stores(newTokens)
}

func TestARefreshSurvivesAFailedCallAndIsRedacted(t *testing.T) {
	t.Parallel()
	r := loggedIn(t, -time.Hour, "cp renewed "+credentialFile+"; cat renewed >&2; echo >&2; exit 1")
	var transcript strings.Builder
	call := r.request("")
	call.Transcript = &transcript
	outcome := r.fail(call, agent.Other, "[redacted]")
	if shown := transcript.String() + outcome.Failure.Message; strings.Contains(shown, "new-") {
		t.Errorf("shown: %s", shown)
	}
	r.stores(newTokens)
}

func TestARefreshSurvivesACancelledCall(t *testing.T) {
	t.Parallel()
	r := loggedIn(t, -time.Hour, "cp renewed "+credentialFile+"; echo yes > refreshed; sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for r.read("refreshed") == "" && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	if _, err := r.runner.Call(ctx, r.request("")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.stores(newTokens)
}

func TestARefusedTokenIsRefreshedByTheNextCall(t *testing.T) {
	t.Parallel()
	r := loggedIn(t, time.Hour, "grep -q old-refresh "+credentialFile+" && cp renewed "+credentialFile+" && "+done["claude"]+" || { echo 'HTTP 401' >&2; exit 1; }")
	r.fail(r.request(""), agent.Auth, "landrail agents login a")
	r.succeed(r.request(""), "done")
	r.stores(newTokens)
}

func TestASpoiledFileNeverReplacesTheLogin(t *testing.T) {
	t.Parallel()
	for _, spoil := range []string{
		"true", "echo junk >", "echo {} >", "mkfifo", "mkdir", "ln -s $PWD/renewed",
		"sed s/new-refresh-token// renewed >", "{ cat renewed; printf %70000s; } >",
	} {
		r := loggedIn(t, -time.Hour, "rm "+credentialFile+"; "+spoil+" "+credentialFile+"; "+done["claude"])
		warned(t, r.succeed(r.request(""), "done"), "the stored one was kept")
		r.stores(oldTokens)
	}
}

func TestOnlyTheCredentialCarriesOver(t *testing.T) {
	t.Parallel()
	r := loggedIn(t, -time.Hour, `grep -rq carried $CLAUDE_CONFIG_DIR && exit 1; echo carried > $CLAUDE_CONFIG_DIR/settings.json; `+
		`sed 's/^{/{"carried":1,/' renewed > `+credentialFile+"; "+done["claude"])
	r.succeed(r.request(""), "done")
	r.succeed(r.request(""), "done")
	r.stores(newTokens)
}

func TestLogin(t *testing.T) {
	t.Parallel()
	r := loggedIn(t, time.Hour, `[ "$*" = "auth login" ] && [ ! -e ~/.claude ] && [ ! -e `+credentialFile+` ] && read code && cp $code `+credentialFile+"; exit 0")
	everyday := filepath.Join(r.host.Get("HOME"), ".claude")
	check(t, os.Mkdir(everyday, 0o700))
	check(t, os.WriteFile(filepath.Join(everyday, ".credentials.json"), []byte(r.read("renewed")), 0o600))
	place := r.place(sandbox.ReadOnly)

	place.Stdin = strings.NewReader("mistyped\n")
	if err := r.runner.Login(t.Context(), r.profile, place); !fault.Is(err, fault.AgentFailed) {
		t.Errorf("a login that left nothing: %v", err)
	}
	r.stores(oldTokens)

	place.Stdin = strings.NewReader("renewed\n")
	check(t, r.runner.Login(t.Context(), r.profile, place))
	r.stores(newTokens)
}

func TestImportLogin(t *testing.T) {
	t.Parallel()
	r := scripted(t, "claude", "")
	for _, bad := range []string{"", "{}", "sk-ant-api03-an-api-key", "sk-ant-oat01 two words", codexLogin(webToken(0), "")} {
		err := r.runner.ImportLogin(r.profile, strings.NewReader(bad))
		if !fault.Is(err, fault.InvalidInput) || r.runner.HasLogin(r.profile) || strings.Contains(err.Error(), "sk-ant") {
			t.Errorf("%q: %v", bad, err)
		}
	}
	r.login("\ufeff\r\nsk-ant-oat01-dummy\r\n")
	if !slices.Contains(r.runner.Secrets(r.profile), "sk-ant-oat01-dummy") {
		t.Error("the token was not stored")
	}

	// A stray key is set, and must not take over.
	stored := filepath.Join(r.state, "agents/claude-logins/a.json")
	for content, code := range map[string]fault.Code{"junk": fault.AuthMissing, `{"version":2}`: fault.FormatTooNew} {
		check(t, os.WriteFile(stored, []byte(content), 0o600))
		if _, err := r.runner.Ready(r.profile); !fault.Is(err, code) {
			t.Errorf("%s: %v", content, err)
		}
	}
	check(t, errors.Join(os.Remove(stored), os.Symlink(filepath.Join(r.work, "elsewhere"), stored)))
	if err := r.runner.ImportLogin(r.profile, strings.NewReader("sk-ant-oat01-dummy")); !fault.Is(err, fault.UnsafePath) {
		t.Errorf("through a symlink: %v", err)
	}
}
