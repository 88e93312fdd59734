package mcpclient

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// serversIn reads the server s from a CLI's settings, in which REPO stands for the repository.
func serversIn(t *testing.T, adapter, settings string, variables ...string) ([]Server, error) {
	t.Helper()
	root := t.TempDir()
	host := proc.Env{"HOME=" + t.TempDir(), "PATH=" + root + ":/usr/bin:/bin"}.With(variables...)
	cli, _ := vendorOf(adapter, host)
	for path, content := range map[string]string{cli.file: settings, filepath.Join(root, "planted"): "#!/bin/sh\n"} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(content, "REPO", root)), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	profile := agent.Profile{Name: "a", Agent: config.Agent{Adapter: adapter, MCP: []string{"s"}}}
	return Servers(host, profile, Place{Root: root, InPlace: true})
}

func TestEachVendorsSettingsAreReadItsOwnWay(t *testing.T) {
	for _, test := range []struct{ adapter, settings, args, header, has, lacks string }{
		{
			adapter: "claude", args: "sh one $A else", has: "OTHER_TOKEN", lacks: "LANDRAIL_HOME",
			settings: "\uFEFF" + `{"mcpServers": {"s": {"command": "sh", "args": ["${A}", "$A", "${B:-else}"]}, "x": 1}}`,
		},
		{
			adapter: "claude", args: "sh local",
			settings: `{"mcpServers": {"s": {"command": "sh"}},
				"projects": {"REPO": {"mcpServers": {"s": {"command": "sh", "args": ["local"]}}}}}`,
		},
		{
			adapter: "gemini", args: "sh one one $1", has: "A", lacks: "OTHER_TOKEN",
			settings: "// mine\r\n" + `{"mcpServers": {"s": {"command": "sh", "args": ["${A}", "$A", "$1"]}}} // end`,
		},
		{
			adapter: "gemini", header: "Bearer one",
			settings: `{"mcpServers": {"s": {"httpUrl": "http://127.0.0.1:1", "headers": {"authorization": "Bearer $A"}}}}`,
		},
		{
			adapter: "codex", args: "sh ${A}", has: "OTHER_TOKEN", lacks: "A",
			settings: "[mcp_servers.s]\ncommand = 'sh'\nargs = ['${A}']\nenv_vars = ['OTHER_TOKEN']\ntool_timeout_sec = 5",
		},
		{
			adapter: "codex", header: "one",
			settings: "[mcp_servers.s]\nurl = 'http://127.0.0.1:1'\nenv_http_headers = {Authorization = 'A'}",
		},
	} {
		servers, err := serversIn(t, test.adapter, test.settings, "A=one", "OTHER_TOKEN=x", "LANDRAIL_HOME=/x")
		if err != nil {
			t.Errorf("%s: %v", test.settings, err)
			continue
		}
		s := servers[0]
		if strings.Join(s.args, " ") != test.args || s.headers["Authorization"] != test.header ||
			test.has != "" && s.inherited.Get(test.has) == "" || test.lacks != "" && s.inherited.Get(test.lacks) != "" {
			t.Errorf("%s gave %+v", test.settings, s)
		}
	}
}

func TestUnusableSettingsAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		`{"command": "sh", "args": ["${UNSET}"]}`: "variable UNSET",
		`{"command": "planted"}`:                  "not on PATH",
		`{"command": "REPO/planted"}`:             "is in the repository",
		`{"command": "sh", "cwd": "REPO"}`:        "outside the repository",
		`{"command": "sh", "args": ["REPO/x"]}`:   "--in-place",
		`{"type": "ws", "url": "ws://127.0.0.1"}`: `"ws"`,
		`{}`:                                      "neither a command nor an address",
		`{"url": "http://mcp.invalid", "headers": {"Authorization": "Bearer sesame-xyzzy"}}`: "unencrypted",
	} {
		_, err := serversIn(t, "claude", `{"mcpServers": {"s": `+settings+`}}`)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", settings, err, want)
		}
	}
}

func TestAnOrganisationsRulesAreNotBypassed(t *testing.T) {
	policy := filepath.Join(t.TempDir(), "settings.json")
	for rules, refused := range map[string]bool{`{"mcp": {"excluded": ["s"]}}`: true, `{"ui": {}}`: false} {
		if err := os.WriteFile(policy, []byte(rules), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := serversIn(t, "gemini", `{"mcpServers": {"s": {"command": "sh"}}}`,
			"GEMINI_CLI_SYSTEM_SETTINGS_PATH="+policy)
		if (err != nil) != refused {
			t.Errorf("%s gave %v", rules, err)
		}
	}
}

func TestCredentialsAreFoundWhereverSettingsHaveThem(t *testing.T) {
	const secret, random = "sesame-xyzzy", "a1b2c3d4e5f6g7h8i9j0k1"
	for _, s := range []Server{
		{env: map[string]string{"LINEAR_API_KEY": secret}},
		{env: map[string]string{"DATABASE": "postgres://me:" + secret + "@db/x"}},
		{headers: map[string]string{"Authorization": "Token " + secret}},
		{headers: map[string]string{"X-Acme": random}},
		{url: "https://mcp.invalid/s/" + random + "/mcp"},
		{url: "https://mcp.invalid/mcp?apiKey=" + secret},
		{args: []string{"x", "--api-key", secret}},
		{args: []string{"x", "--token=" + secret}},
		{args: []string{"x", "--header", "Authorization: Bearer " + secret}},
	} {
		if found := s.Secrets(); !slices.Contains(found, secret) && !slices.Contains(found, random) {
			t.Errorf("%+v gave %q", s, found)
		}
	}
	plain := Server{
		args:    []string{"npx", "-y", "@acme/mcp-server@1.2.3", "--project-ref", random, "--mode", "production"},
		env:     map[string]string{"TEAM_ID": random, "KEY_FILE": "/etc/acme.json", "PGPASSWORD": "postgres"},
		headers: map[string]string{"Content-Type": "application/json"},
	}
	if found := plain.Secrets(); len(found) > 0 {
		t.Errorf("ordinary settings gave %q", found)
	}
}
