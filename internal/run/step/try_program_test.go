package step

import (
	"testing"
	"testing/fstest"

	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
)

func TestAChangedProjectsServerComesBeforeDocumentation(t *testing.T) {
	files := fstest.MapFS{
		"docs/index.html":       {},
		"apps/web/package.json": {Data: []byte(`{"scripts": {"dev": "vite"}}`)},
	}
	var state run.State
	for changed, want := range map[string]string{
		"apps/web/src/a.js": "apps/web/package.json",
		"README.md":         "docs/index.html",
	} {
		state.Candidate.Files = []repo.Change{{Path: changed}}
		if program, _ := detectServer(files, serverFolders(state, "."), nil); program.From != want {
			t.Errorf("a change to %s starts %+v, want that of %s", changed, program, want)
		}
	}
}
