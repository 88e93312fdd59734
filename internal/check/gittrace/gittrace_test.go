package gittrace

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// trace returns the events of one command, as git writes them.
func trace(worktree, line, failure string) string {
	args := strings.Fields("git -c a=b " + line)
	argv, _ := json.Marshal(args)
	return fmt.Sprintf(`{"event":"start","sid":"1","argv":%s}
{"event":"def_repo","sid":"1","worktree":%q}
{"event":"cmd_name","sid":"1","name":%q}
{"event":"error","sid":"1","msg":%q}
{"event":"atexit","sid":"1"}
`, argv, worktree, args[3], failure)
}

func TestCommandsThatMissUncommittedChanges(t *testing.T) {
	for committed, lines := range map[bool][]string{
		true: {
			"diff --name-only origin/main...HEAD", "diff origin/main..", "diff v1.2... -- src", "diff HEAD~1 HEAD", "diff HEAD^!",
			"diff 0123abc topic", "diff --merge-base main @", "diff-tree -r HEAD", "show --name-only", "log -p main..", "log -n 1 --stat=80",
		},
		false: {
			"diff origin/main", "diff HEAD src", "diff HEAD ../src", "diff HEAD ..", "diff --cached", "diff HEAD -- a..b", "diff --no-index a main",
			"log -1 --format=%H:%ct", "log main..HEAD", "show -s HEAD", "show HEAD:go.mod", "describe --tags", "status",
		},
	} {
		for _, line := range lines {
			if got := Read(strings.NewReader(trace("/repo", line, "")), "topic", "/repo"); (got.Committed != "") != committed {
				t.Errorf("git %s: %+v", line, got)
			}
		}
	}
}

func TestChecksThatMissStagedChanges(t *testing.T) {
	for missed, checks := range map[bool][]string{
		true: {"diff --name-only", "diff --check src", "diff-files", "ls-files -m -o --exclude-standard", "ls-files -zmo", "status;diff"},
		false: {
			"diff --exit-code", "diff --stat;diff --quiet", "status --porcelain", "diff HEAD;ls-files -o", "diff;diff --cached",
			"ls-files", "ls-files -co", "ls-files -o -i", "diff --no-index a b",
		},
	} {
		for _, lines := range checks {
			var events strings.Builder
			for line := range strings.SplitSeq(lines, ";") {
				events.WriteString(trace("/repo", line, ""))
			}
			if got := Read(strings.NewReader(events.String()), "topic", "/repo"); got.MissedStaged() != missed {
				t.Errorf("git %s: %+v", lines, got)
			}
		}
	}
}

func TestOnlyTheProjectsOwnRepositoryCounts(t *testing.T) {
	events := trace("/tmp/scratch", "diff a..b", "bad revision 'a..b'") + "not JSON\n" +
		trace("/repo", "rev-parse --verify probe", "probe") + trace("/repo", "diff --name-only release src", "ambiguous argument 'release'")
	want := Usage{Any: true, Uncommitted: true, Unstaged: "git diff --name-only release src", Unknown: []string{"release"}}
	if got := Read(strings.NewReader(events), "topic", "/repo"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(trace("/repo", "diff a..b", "a..b"))
	f.Fuzz(func(t *testing.T, events string) {
		if got := Read(strings.NewReader(events), "topic", "/repo"); len(got.Unknown) > maxUnknown {
			t.Errorf("%d unknown revisions", len(got.Unknown))
		}
	})
}
