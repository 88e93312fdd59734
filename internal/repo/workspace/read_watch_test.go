package workspace

import (
	"path"
	"testing"
)

func TestWhichChangesTouchWhatWasRead(t *testing.T) {
	folders := map[string]bool{".": true, "packages": true, "packages/a": false, "schema": false, "src": false}
	install := Reads{Known: true, Folders: folders, Files: map[string]bool{"package.json": true, "packages/a/package.json": true}}
	generator := Reads{Known: true, Folders: folders, Files: map[string]bool{"package.json": true, "schema/a": true}}
	lister := Reads{Known: true, Folders: map[string]bool{".": false, "src": true}, Files: map[string]bool{"package.json": true}}
	edited, moved := func(name string) Delta { return Delta{Edited: []string{name}} }, func(name string) Delta { return Delta{Moved: []string{name}} }
	for _, c := range []struct {
		reads Reads
		delta Delta
		want  bool
	}{
		{Reads{}, edited("src/a"), true},
		{install, edited("src/a"), false}, {install, moved("new"), false}, {install, moved("packages/a/new"), false},
		{generator, edited("schema/a"), true}, {generator, moved("schema/a"), true}, {generator, moved("schema/new"), true},
		{generator, moved("schema/new/deep"), true}, {generator, moved("settings"), true},
		{generator, edited("src/a"), false}, {generator, moved("src/new"), false},
		{lister, moved("src/new"), true}, {lister, edited("src/a"), false},
	} {
		if got := c.reads.Touch(c.delta, func(name string) bool { return path.Base(name) == "package.json" }); got != c.want {
			t.Errorf("%+v touches %v: %v", c.delta, c.reads.Files, got)
		}
	}
}
