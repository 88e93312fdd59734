package pack

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// example creates the example pack, and enters it.
func example(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "demo")
	ok(t, Create(dir))
	t.Chdir(dir)
	return dir
}

func put(name, content string) func() error {
	return func() error { return os.WriteFile(name, []byte(content), 0o644) }
}

func withTool(fields string) func() error {
	return put(manifestFile, "version: 1\nname: demo\ntools: [{name: a, description: b, run: c, "+fields+"}]\n")
}

func TestEveryKindOfEditVoidsTheGrant(t *testing.T) {
	for name, edit := range map[string]func() error{
		"content":  put(promptFile, "other"),
		"new file": put("tools/.hidden", ""),
		"removal":  func() error { return os.RemoveAll("skills") },
		"mode":     func() error { return os.Chmod("tools/count_lines.sh", 0o644) },
		"name":     func() error { return os.Rename("skills/renaming", "skills/other") },
		"broken":   func() error { return os.Symlink("missing", "link") },
	} {
		t.Run(name, func(t *testing.T) {
			dir, store := example(t), StoreIn(t.TempDir())
			p, err := Read(dir)
			ok(t, err)
			ok(t, store.Put(p, dir))
			ok(t, store.Grant(Grant{Name: p.Name, Digest: p.Digest, Capabilities: Capabilities{ReadWorkspace, WriteWorkspace}}))
			if got, err := store.Granted(p); err != nil || len(got) != 1 || got[0] != ReadWorkspace {
				t.Fatalf("requested and granted: %v, %v", got, err)
			}
			ok(t, edit())
			if _, err := store.Granted(p); !fault.Is(err, fault.ToolNotGranted) {
				t.Errorf("after the edit: %v", err)
			}
		})
	}
}

func TestBadPacksAreRefusedByCause(t *testing.T) {
	for cause, spoil := range map[string]func() error{
		"it is empty":          put(manifestFile, ""),
		"needs a newer":        put(manifestFile, "version: 2\nnovelty: true\n"),
		"lower-case letter":    put(manifestFile, "version: 1\nname: ../up\n"),
		"not one of the roles": put(manifestFile, "version: 1\nname: demo\nroles: [judge]\n"),
		"capabilitys":          withTool("capabilitys: []"),
		"is no capability":     withTool("capabilities: [network]"),
		"needs workspace:read": withTool("capabilities: [workspace:write]"),
		"at most 30m":          withTool("timeout: 1h"),
		"`type: object`":       withTool("input: {Type: object}"),
		"$ref is not":          withTool("input: {type: object, allOf: [{$ref: '#'}]}"),
		"CRLF":                 put("tools/a.sh", "#!/bin/sh\r\n"),
		"byte order mark":      put("tools/a.sh", "\uFEFF#!/bin/sh\n"),
		"escapes":              func() error { return errors.Join(put("../outside", "x")(), os.Symlink("../outside", "link")) },
		"neither a regular":    func() error { return syscall.Mkfifo("pipe", 0o600) },
		"over 16 MiB":          func() error { return os.Truncate("tools/count_lines.sh", maxSize+1) },
	} {
		t.Run(cause, func(t *testing.T) {
			dir := example(t)
			ok(t, spoil())
			if _, err := Read(dir); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), dir, ""), cause) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestManifestAsWindowsSavesIt(t *testing.T) {
	dir := example(t)
	ok(t, put(manifestFile, "\uFEFFversion: 1\r\nname: demo\r\n\r\ntools:\r\n  - name: a\r\n    description: b\r\n    run: |\r\n      one\r\n      two\r\n")())
	p, err := Read(dir)
	ok(t, err)
	if got := p.Tools[0].Run; got != "one\ntwo\n" {
		t.Errorf("run is %q", got)
	}
}

func TestToolReadsOnlyWhatWasChecked(t *testing.T) {
	schema := Schema{JSON: []byte(`{"type":"object","properties":{"n":{"type":"integer"}}}`)}
	ok(t, schema.resolve())
	line, err := schema.Line([]byte("{\"n\": \"unchecked\",\n\"n\": 9007199254740993, \"s\": \"\\u0061<\"}"))
	if want := `{"n":9007199254740993,"s":"a<"}` + "\n"; err != nil || string(line) != want {
		t.Errorf("got %q, %v", line, err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(strings.Replace(exampleManifest, "%q", "demo", 1), `{"text":"one"}`)
	f.Fuzz(func(t *testing.T, text, arguments string) {
		m, err := parseManifest(text)
		if err != nil {
			return
		}
		for _, tool := range m.Tools {
			if line, err := tool.Input.Line([]byte(arguments)); err == nil && strings.Count(string(line), "\n") != 1 {
				t.Errorf("%q is not one line", line)
			}
		}
	})
}
