package plugin

import (
	"strings"
	"testing"
)

var testServer = Server{Binary: `/opt/it's "ünï"/landrail`, Folders: map[string]string{"LANDRAIL_HOME": `/h\x`}, Keys: []string{"A_KEY"}}

var userFiles = map[document][]string{
	tomlDocument{}: {
		"", "\n", "# only a comment", "model = 'x' # mine\n\n\n", "limit = nan\nat = 1979-05-27T07:32:00-07:00\n",
		"[mcp_servers]\n", "[mcp_servers.other]\ncommand = 'o'\n\n[tui]\n  theme = \"日本\"\n",
		"mcp_servers.other.command = 'o'\n", "notes = '''\n[mcp_servers.landrail]\n'''\n",
	},
	jsonDocument("mcp"): {
		"{}", "{}\n", `{"a":1e999,"b":12345678901234567890}`, "{\n\t\"mcp\": {}\n}\n", "// top\n{ // brace\n    \"a\": \"<&>\", // mine\n}\n// end",
		"{\n  \"mcp\": {\n    // mine\n    \"other\": {\"a\": [1,]} /* too */\n  }\n}\n", "{\"mcp\": { /* none yet */ }}", `{"x":{"mcp":{"landrail":1}}}`,
	},
}

func rewrite(t *testing.T, d document, text string, entry any, prune bool) string {
	t.Helper()
	current, err := parseSettings(d, []byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	data, err := current.with(entry, prune)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return string(data)
}

func TestRemovalRestoresEveryByte(t *testing.T) {
	for d, texts := range userFiles {
		for _, text := range texts {
			crlf := strings.ReplaceAll(text, "\n", "\r\n")
			for _, saved := range []string{text, crlf, "\ufeff" + crlf} {
				before, _ := parseSettings(d, []byte(saved))
				added := rewrite(t, d, saved, codexEntry(testServer), false)
				if strings.Contains(saved, "\r") && strings.Count(added, "\n") != strings.Count(added, "\r\n") {
					t.Errorf("mixed line endings in %q", added)
				}
				moved := rewrite(t, d, added, codexEntry(Server{Binary: "/moved"}), false)
				if after := rewrite(t, d, moved, nil, !before.hasSection); after != saved {
					t.Errorf("%q became %q", saved, after)
				}
			}
		}
	}
}

func TestRemovalAfterTheHostRewroteTheFile(t *testing.T) {
	for _, c := range []struct {
		document      document
		before, after string
	}{
		{jsonDocument("mcp"), `{"mcp":{"a":1 ,"landrail":{}}}`, `{"mcp":{"a":1}}`},
		{jsonDocument("mcp"), "{\"mcp\":{\"a\":1, // about a\n\"landrail\":{}}}", "{\"mcp\":{\"a\":1 // about a\n}}"},
		{jsonDocument("mcp"), `{"a":1,"mcp":{"landrail":{}}}`, `{"a":1}`},
		{tomlDocument{}, "[mcp_servers.\"landrail\"]\nargs = [\n  'mcp',\n]\n\n# about b\n[b]\n[mcp_servers.landrail.env]\nA = 'x'\n", "\n# about b\n[b]\n"},
		{tomlDocument{}, "[mcp_servers]\nlandrail = {command = 'x'}\nb = {}\n", "[mcp_servers]\nb = {}\n"},
	} {
		if got := rewrite(t, c.document, c.before, nil, true); got != c.after {
			t.Errorf("%q became %q, want %q", c.before, got, c.after)
		}
	}
}

func TestUneditableFilesAreRefused(t *testing.T) {
	for d, texts := range map[document][]string{
		tomlDocument{}:      {"a = ", "mcp_servers = 3", "mcp_servers = {other = {}}", "\xff\xfea\x00"},
		jsonDocument("mcp"): {"{", "[]", "null", `{"mcp":[]}`, `{"mcp":{},"mcp":{}}`},
	} {
		for _, text := range texts {
			current, err := parseSettings(d, []byte(text))
			if err == nil {
				_, err = current.with(codexEntry(testServer), false)
			}
			if err == nil {
				t.Errorf("%q was edited", text)
			}
		}
	}
}

// Whatever takes an entry gives it up again, with all that is not white space as it was.
func FuzzSettings(f *testing.F) {
	for d, texts := range userFiles {
		for _, text := range texts {
			f.Add(d == tomlDocument{}, text)
		}
	}
	f.Fuzz(func(t *testing.T, isTOML bool, text string) {
		var d document = jsonDocument("mcp")
		if isTOML {
			d = tomlDocument{}
		}
		before, err := parseSettings(d, []byte(text))
		if err != nil || before.entry != nil || blank(before.text) {
			return
		}
		added, err := before.with(codexEntry(testServer), false)
		if err != nil {
			return
		}
		squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if after := rewrite(t, d, string(added), nil, !before.hasSection); squeeze(after) != squeeze(text) {
			t.Errorf("%q became %q", text, after)
		}
	})
}
