package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
)

func TestSeatbeltProfileKeepsPathsAsData(t *testing.T) {
	state := filepath.Join(proc.Resolved(t.TempDir()), "a\")) (allow default) ;\\ %s\né")
	work := filepath.Join(state, "work")
	spec := Spec{Hide: []string{state}, Mounts: []Mount{{Source: work, Target: "/repo", Access: Writable}}, Ports: []Port{{Number: 5432, Direct: true}}}
	spec.NoHostSockets = true
	args := seatbeltCommand(&stage{spec: spec, home: "/h", tmp: "/t", places: arrange(spec)})
	profile := args[len(args)-2]
	if !slices.Contains(args, "PATH2="+state) || !slices.Contains(args, "PATH3="+work) || strings.Contains(profile, "allow default") {
		t.Fatalf("%q", args)
	}
	for _, next := range []string{
		"(deny default)", `(deny file-read* file-write* (subpath (param "PATH2")))`, `file-write* (subpath (param "PATH3"))`,
		`(deny network-outbound (remote unix-socket (subpath (param "PATH3"))))`, `(remote tcp "localhost:5432")`,
	} {
		var found bool
		if _, profile, found = strings.Cut(profile, next); !found {
			t.Fatalf("%s is missing or out of order", next)
		}
	}
}
