package runner_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/config"
)

// The stand-in for Gemini CLI answers with whatever it can read.
func TestConfigurationIsHiddenBehindLinksAndInSubfolders(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Agent{Adapter: "gemini", Command: script(`
		seen=$(cat .gemini/settings.json GEMINI.md a/b/GEMINI.md a/b/other.md 2>/dev/null | xargs)
		echo '{"type":"message","role":"assistant","content":"'$seen'"}'
		echo '{"type":"result","status":"success"}'`)}, "GEMINI_API_KEY="+fakeKey)
	for _, name := range []string{"elsewhere/settings.json", "notes.md", "a/b/GEMINI.md", "a/b/other.md"} {
		r.write(name, name+"\n")
	}
	check(t, os.Symlink("elsewhere", filepath.Join(r.work, ".gemini")))
	check(t, os.Symlink("notes.md", filepath.Join(r.work, "GEMINI.md")))
	r.succeed(r.request("THE-TASK"), "a/b/other.md")
	if r.read(".gemini/settings.json") == "" || r.read("a/b/GEMINI.md") == "" {
		t.Error("the real files did not survive")
	}
}
