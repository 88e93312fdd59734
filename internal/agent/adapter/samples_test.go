package adapter

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/landrail/landrail/internal/agent"
)

// now is a Friday, and when the samples were recorded.
var now = time.Date(2026, 12, 25, 17, 20, 0, 0, time.UTC)

// A sample's text is the answer, or part of the failure's message.
type sample struct {
	class  agent.Class
	text   string
	output int64 // tokens
}

var samples = map[string]map[string]sample{
	"claude": {
		"ok":                 {"", "All done.", 40},
		"flaky":              {"", "Recovered.", 20},
		"json":               {"", "Just text.", 20},
		"mcp":                {"", "Pinged.", 40},
		"readonly":           {"", "All done.", 40},
		"resume":             {"", "Just text.", 40},
		"schema":             {"", `{"verdict":"approve"}`, 40},
		"schema-bad":         {"", "not json", 60},
		"tool-fail":          {"", "It failed.", 40},
		"auth-401":           {agent.Auth, "Invalid API key", 0},
		"no-key":             {agent.Auth, "Not logged in", 0},
		"budget":             {agent.TurnLimit, "maximum budget", 20},
		"max-turns":          {agent.TurnLimit, "number of turns", 20},
		"long-retry-after":   {agent.RateLimit, "429", 0},
		"rate-limit-429":     {agent.RateLimit, "429", 0},
		"quota":              {agent.Quota, "Credit balance", 0},
		"subscription-limit": {agent.Quota, "5-hour limit", 0},
		"overloaded":         {agent.Unavailable, "529", 0},
		"server-500":         {agent.Unavailable, "500", 0},
		"proxy-denied":       {agent.Unavailable, "proxy", 0},
		"unreachable":        {agent.Unavailable, "ECONNREFUSED", 0},
		"plan":               {agent.Other, "auto_mode_unchecked", 40},
		"resume-missing":     {agent.Other, "No conversation found", 0},
		"root-bypass":        {agent.Other, "cannot be used with root", 0},
		"sigterm":            {agent.Other, "without a result, exit status 143", 0},
	},
	"codex": {
		"ok":                  {"", "All done.", 40},
		"flaky":               {"", "Recovered.", 20},
		"mcp":                 {"", "Pinged.", 40},
		"readonly":            {"", "All done.", 40},
		"resume":              {"", "Just text.", 60},
		"schema":              {"", `{"verdict":"approve"}`, 40},
		"schema-bad":          {"", `{"wrong":1}`, 20},
		"tool-fail":           {"", "It failed.", 40},
		"auth-401":            {agent.Auth, "Incorrect API key", 0},
		"no-key":              {agent.Auth, "CODEX_API_KEY", 0},
		"long-retry-after":    {agent.RateLimit, "429", 0},
		"rate-limit-429":      {agent.RateLimit, "429", 0},
		"quota":               {agent.Quota, "Quota exceeded", 0},
		"subscription-limit":  {agent.Quota, "usage limit", 0},
		"overloaded":          {agent.Unavailable, "at capacity", 0},
		"server-500":          {agent.Unavailable, "high demand", 0},
		"proxy-denied":        {agent.Unavailable, "Connection failed", 0},
		"unreachable":         {agent.Unavailable, "Connection failed", 0},
		"unreachable-bounded": {agent.Unavailable, "Connection failed", 0},
		"no-git":              {agent.Other, "trusted directory", 0},
		"resume-missing":      {agent.Other, "no rollout found", 0},
		"sigterm":             {agent.Other, "without a result", 0},
	},
	"gemini": {
		"ok":             {"", "All done.", 40},
		"mcp":            {"", "Pinged.", 40},
		"plan-exit":      {"", "Done.", 80},
		"readonly":       {"", "Done.", 40},
		"resume":         {"", "Just text.", 20},
		"tool-fail":      {"", "It failed.", 40},
		"auth-401":       {agent.Auth, "invalid authentication", 0},
		"bad-key-400":    {agent.Auth, "API key not valid", 0},
		"login-expired":  {agent.Auth, "Manual authorization", 0},
		"no-auth-type":   {agent.Auth, "Invalid auth method", 0},
		"rate-limit-429": {agent.RateLimit, "current quota", 0},
		"quota":          {agent.Quota, "daily quota", 0},
		"overloaded":     {agent.Unavailable, "overloaded", 0},
		"server-500":     {agent.Unavailable, "internal error", 0},
		"proxy-denied":   {agent.Unavailable, "fetch failed", 0},
		"resume-missing": {agent.Other, "Invalid session", 0},
		"untrusted":      {agent.Other, "trusted directory", 0},
	},
	"opencode": {
		"ok":             {"", "All done.", 40},
		"ok-chat":        {"", "All done.", 40},
		"ok-responses":   {"", "All done.", 40},
		"mcp":            {"", "Pinged.", 40},
		"plan":           {"", "All done.", 40},
		"readonly":       {"", "Done.", 40},
		"resume":         {"", "Just text.", 20},
		"tool-fail":      {"", "It failed.", 40},
		"auth-401":       {agent.Auth, "invalid x-api-key", 0},
		"rate-limit-429": {agent.RateLimit, "rate limit", 0},
		"quota":          {agent.Quota, "credit balance", 0},
		"overloaded":     {agent.Unavailable, "Overloaded", 0},
		"server-500":     {agent.Unavailable, "Internal server error", 0},
		"proxy-denied":   {agent.Unavailable, "Proxy refused", 0},
		"ask-rejected":   {agent.Other, "auto-rejecting", 20},
		"resume-missing": {agent.Other, "Session not found", 0},
	},
	"pi": {
		"ok":             {"", "All done.", 40},
		"readonly":       {"", "Done.", 40},
		"resume":         {"", "Just text.", 20},
		"auth-401":       {agent.Auth, "invalid x-api-key", 0},
		"rate-limit-429": {agent.RateLimit, "rate limit", 0},
		"quota":          {agent.Quota, "credit balance", 0},
		"overloaded":     {agent.Unavailable, "Overloaded", 0},
		"server-500":     {agent.Unavailable, "Internal server error", 0},
	},
}

func read(cli string, stdout []byte, exit Exit) Report {
	reader := Named(cli).NewReader(func(string) {})
	for line := range bytes.Lines(stdout) {
		reader.Line(line)
	}
	exit.Now = now
	return reader.Report(exit)
}

func TestRecordedOutput(t *testing.T) {
	t.Parallel()
	for cli, wants := range samples {
		archive, err := txtar.ParseFile("testdata/" + cli + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		files := map[string][]byte{}
		for _, file := range archive.Files {
			files[file.Name] = file.Data
			if _, ok := wants[strings.TrimSuffix(file.Name, filepath.Ext(file.Name))]; !ok {
				t.Errorf("%s %s has no expectation", cli, file.Name)
			}
		}
		for name, want := range wants {
			status, err := strconv.Atoi(string(bytes.TrimSpace(files[name+".exit"])))
			if err != nil {
				t.Fatal(err)
			}
			report := read(cli, files[name+".stdout"], Exit{Status: status, Stderr: string(files[name+".stderr"])})
			got := sample{text: report.Answer, output: report.Usage.Output}
			var resets, wantResets time.Time
			if f := report.Failure; f != nil {
				got.class, got.text, resets = f.Class, f.Message, f.ResetsAt
				if strings.Contains(f.Message, want.text) {
					got.text = want.text
				}
			}
			if name == "subscription-limit" {
				wantResets = time.Date(2026, 12, 25, 22, 0, 0, 0, time.UTC)
			}
			if cli == "gemini" && name == "rate-limit-429" {
				wantResets = now.Add(time.Second)
			}
			if got != want || !resets.Equal(wantResets) {
				t.Errorf("%s %s: got %+v until %v, want %+v", cli, name, got, resets, want)
			}
			if u := report.Usage; u.Input != 3*u.Output || u.Cached != 2*u.Output {
				t.Errorf("%s %s: the tokens are not 60 fresh and 40 cached to 20 out: %+v", cli, name, u)
			}
		}
	}
}

func TestClaudesFieldsOutrankItsWords(t *testing.T) {
	t.Parallel()
	const failed = `{"type":"result","subtype":"success","is_error":true,"result":"Something new went wrong"}`
	for events, want := range map[string]agent.Class{
		failed:                                  agent.Other,
		`{"type":"result","subtype":"success"}`: agent.Other,
		`{"type":"assistant","error":"billing_error"}` + "\n" + failed:                        agent.Quota,
		`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected"}}` + "\n" + failed: agent.Quota,
		`{"type":"rate_limit_event","rate_limit_info":{"status":"allowed"}}` + "\n" + failed:  agent.Other,
		`{"type":"result","is_error":true,"api_error_status":401,"result":"quota"}`:           agent.Auth,
		`{"type":"result","is_error":true,"api_error_status":429,"result":"weekly limit"}`:    agent.Quota,
		`{"type":"assistant","message":{"content":[{"text":"The rate limit is wrong."}]}}`:    agent.Other,
	} {
		if got := read("claude", []byte(events), Exit{}).Failure; got == nil || got.Class != want {
			t.Errorf("%s: got %+v, want %s", events, got, want)
		}
	}
}

func TestWordsOfAFailure(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		message string
		class   agent.Class
		resets  string
	}{
		{"You've hit your session limit · resets 3pm (America/Los_Angeles)", agent.Quota, "2026-12-25T23:00:00Z"},
		{"You've hit your weekly limit · resets Jan 2, 9:30am (Europe/Berlin)", agent.Quota, "2027-01-02T08:30:00Z"},
		{"Weekly limit reached ∙ resets Mon 12am (Asia/Tokyo)", agent.Quota, "2026-12-27T15:00:00Z"},
		{"You've hit your limit · resets Dec 28 at 1pm (UTC)", agent.Quota, "2026-12-28T13:00:00Z"},
		{"Claude usage limit reached. Your limit will reset at 5am (Nowhere/Known).", agent.Quota, ""},
		{"You’ve hit your usage limit. Try again at 9:21 AM.", agent.Quota, "2026-12-26T09:21:00Z"},
		{"You’ve hit your usage limit. Try again at 5:20 PM.", agent.Quota, "2026-12-25T17:20:00Z"},
		{"You’ve hit your usage limit. Try again at Dec 27th, 2026 10:05 PM.", agent.Quota, "2026-12-27T22:05:00Z"},
		{"usage limit reached, try again in 2 days 3 hours 5 minutes.", agent.Quota, "2026-12-27T20:25:00Z"},
		{"Individual quota reached; resets at 2026-12-26T01:00:00+01:00", agent.Quota, "2026-12-26T00:00:00Z"},
		{"You're out of extra usage, resets 18:45", agent.Quota, "2026-12-25T18:45:00Z"},
		{"Quota exceeded for requests per minute. Retry in 1m30s", agent.RateLimit, "2026-12-25T17:21:30Z"},
		{"HTTP 429", agent.RateLimit, ""},
		{"429 Too Many Requests", agent.RateLimit, ""},
		{"Your access token could not be refreshed. Please sign in again.", agent.Auth, ""},
		{"write out.txt: disk quota exceeded", agent.Other, ""},
		{"error: unknown option '--max-turns'", agent.Other, ""},
		{`File "agent.py", line 429, in main`, agent.Other, ""},
	} {
		got := classify(c.message, now)
		resets, _ := time.Parse(time.RFC3339, c.resets)
		if got.Class != c.class || !got.ResetsAt.Equal(resets) {
			t.Errorf("%s: got %s until %v", c.message, got.Class, got.ResetsAt)
		}
	}
}

func TestPipesInCodexsFolderCannotBlockUs(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sessions", "sessions/1/2/3/rollout-1.jsonl"} {
		home := t.TempDir()
		pipe := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(pipe), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := read("codex", nil, Exit{Home: home}); got.Usage != (agent.Usage{}) {
			t.Errorf("got %+v", got)
		}
	}
}

// Whatever a CLI prints, its report can be stored.
func FuzzReaders(f *testing.F) {
	f.Add([]byte(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1798236000000}}`), "")
	f.Add([]byte(`{"type":"turn.failed","error":{"message":"quota, retry in 99999999999 days"}}`), "usage limit resets Mon 12am (UTC)")
	f.Add([]byte("x"), "quota resets 9999-12-31T23:00:00-10:00")
	f.Fuzz(func(t *testing.T, stdout []byte, stderr string) {
		for _, cli := range append(Known(), "command") {
			if failure := read(cli, stdout, Exit{Status: 1, Stderr: stderr}).Failure; failure != nil {
				if _, err := failure.ResetsAt.MarshalJSON(); err != nil {
					t.Error(err)
				}
			}
		}
	})
}
