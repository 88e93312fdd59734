package runner_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox"
)

func TestProfiles(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	host := proc.Env{"PATH=" + bin}
	if got, err := runner.Profiles(host, config.User{}); err != nil || len(got) != 0 {
		t.Errorf("with nothing installed: %v, %v", got, err)
	}
	claude, codex := filepath.Join(bin, "claude"), filepath.Join(bin, "codex")
	check(t, os.Symlink("/bin/sh", claude))
	check(t, os.Symlink("/bin/sh", codex))
	got, err := runner.Profiles(host, config.User{Agents: map[string]config.Agent{
		"codex": {KeyEnv: "MY_KEY"},
		"b":     {Adapter: "claude", Vendor: "Acme"},
		"a":     {Adapter: "command", Command: []string{"absent"}},
	}})
	check(t, err)
	if diff := cmp.Diff([]agent.Profile{
		{Name: "claude", Agent: config.Agent{Adapter: "claude", Vendor: "anthropic", Command: []string{claude}}},
		{Name: "codex", Agent: config.Agent{Adapter: "codex", Vendor: "openai", Command: []string{codex}, Auth: "key", KeyEnv: "MY_KEY"}},
		{Name: "a", Agent: config.Agent{Adapter: "command", Vendor: agent.UnknownVendor, Command: []string{"absent"}}},
		{Name: "b", Agent: config.Agent{Adapter: "claude", Vendor: "acme", Command: []string{claude}}},
	}, got); diff != "" {
		t.Error(diff)
	}

	check(t, os.Remove(claude))
	check(t, os.Symlink("/bin/cat", claude))
	updated, err := runner.Profiles(host, config.User{})
	check(t, err)
	if updated[0].Digest() != got[0].Digest() {
		t.Error("updating the CLI changed the digest")
	}
}

func TestProfilesThatAreRefused(t *testing.T) {
	t.Parallel()
	for text, settings := range map[string]config.Agent{
		`no adapter "mine"`:       {},
		"must name a program":     {Adapter: "command"},
		"takes no":                {Adapter: "command", Command: []string{"x"}, KeyEnv: "K"},
		"remove `prompt`":         {Adapter: "codex", Prompt: "argv"},
		"and no login":            {Adapter: "gemini", Auth: "login"},
		"remove `tools`":          {Adapter: "codex", Tools: []string{"shell"}},
		"ANTHROPIC_API_KEY under": {Adapter: "claude", Env: []string{"ANTHROPIC_API_KEY"}},
		"MY_KEY under":            {Adapter: "codex", KeyEnv: "MY_KEY", Env: []string{"MY_KEY"}},
	} {
		_, err := runner.Profiles(nil, config.User{Agents: map[string]config.Agent{"mine": settings}})
		if !fault.Is(err, fault.InvalidConfig) || !strings.Contains(err.Error(), text) {
			t.Errorf("want %s, got %v", text, err)
		}
	}
}

func TestWhoPays(t *testing.T) {
	t.Parallel()
	const stray = "ANTHROPIC_API_KEY=" + fakeKey
	for _, c := range []struct {
		auth, keyEnv, variable string
		login                  bool
		want                   string // the payer, or the next command
	}{
		{"", "", stray, false, "API key"},
		{"", "", stray, true, "login"},
		{"key", "", stray, true, "API key"},
		{"", "MINE", "MINE=" + fakeKey, true, "API key"},
		{"", "MINE", stray, true, "export MINE=<your key>"},
		{"login", "", stray, false, "landrail agents login a"},
		{"", "", "OPENAI_API_KEY=" + fakeKey, false, "landrail agents login a"},
	} {
		r := newRig(t, config.Agent{Adapter: "claude", Command: script(""), Auth: c.auth, KeyEnv: c.keyEnv}, c.variable)
		if c.login {
			r.login("sk-ant-oat01-dummy")
		}
		payer, err := r.runner.Ready(r.profile)
		got := string(payer)
		if fault.Is(err, fault.AuthMissing) {
			got = fault.From(err).Next
		}
		if got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
		if _, err := os.Stat(r.state); err == nil && !c.login {
			t.Error("Ready wrote state")
		}
	}
	r := newRig(t, config.Agent{Adapter: "codex", Command: []string{filepath.Join(t.TempDir(), "absent")}})
	if _, err := r.runner.Ready(r.profile); !fault.Is(err, fault.AgentMissing) {
		t.Errorf("an absent program: %v", err)
	}
}

func TestVetting(t *testing.T) {
	t.Parallel()
	r := scripted(t, "command", `grep -q 'Reply with the single word: ready' && [ $LANDRAIL_ROLE = probe ] && echo ${1-ready}`)
	probe := func(p agent.Profile) runner.ProbeResult {
		result, err := r.runner.Probe(t.Context(), p, r.place(sandbox.ReadOnly))
		check(t, err)
		return result
	}
	vetted := func(p agent.Profile) bool {
		ok, err := runner.Vetted(r.state, p)
		check(t, err)
		return ok
	}
	passed := probe(r.profile)
	if !passed.Passed || passed.Transcript != "ready\n" || vetted(r.profile) {
		t.Fatalf("the probe must pass and not vet: %+v", passed)
	}
	other := r.profile
	other.Args = []string{"already"}
	for _, result := range []runner.ProbeResult{probe(other), passed} {
		if err := runner.Vet(r.state, other, result); !fault.Is(err, fault.AgentUnvetted) {
			t.Errorf("vetted on %+v: %v", result, err)
		}
	}
	check(t, runner.Vet(r.state, r.profile, passed))
	if !vetted(r.profile) {
		t.Fatal("not vetted")
	}

	for i := range reflect.TypeFor[config.Agent]().NumField() {
		edited := r.profile
		field := reflect.ValueOf(&edited.Agent).Elem().Field(i)
		edits := map[reflect.Kind]any{reflect.Bool: true, reflect.String: "edited", reflect.Slice: []string{"edited"}, reflect.Struct: config.Models{Low: "edited"}}
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
		} else {
			field.Set(reflect.ValueOf(edits[field.Kind()]))
		}
		if vetted(edited) {
			t.Errorf("still vetted as %+v", edited)
		}
	}

	check(t, os.WriteFile(filepath.Join(r.state, "agents/vetted/a.json"), []byte(`{"version":2}`), 0o600))
	if err := runner.Vet(r.state, r.profile, passed); !fault.Is(err, fault.FormatTooNew) {
		t.Errorf("over a newer record: %v", err)
	}
}

func TestPriced(t *testing.T) {
	for name, want := range map[string][2]bool{"claude": {true, true}, "codex": {false, true}, "command": {false, false}, "unknown": {false, false}} {
		for i, prices := range []*config.Prices{nil, {Input: 1, Output: 1}} {
			profile := agent.Profile{Agent: config.Agent{Adapter: name, Prices: prices}}
			// Prices bind only where the broker sees the requests.
			if key, login := runner.Priced(profile, agent.PayerKey), runner.Priced(profile, agent.PayerLogin); key != want[i] || login != want[0] {
				t.Errorf("%s with prices %v: %v with a key, %v with a login", name, prices, key, login)
			}
		}
	}
}
