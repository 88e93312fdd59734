package limit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/fault"
)

func TestDefaultMemoryFollowsTheMachine(t *testing.T) {
	for machine, want := range map[int64]int64{0: 8, 4: 3, 8: 6, 12: 8, 16: 8, 64: 32} {
		if got := defaultMemory(machine << 30); got != want<<30 {
			t.Errorf("%d GiB gives %d bytes, want %d GiB", machine, got, want)
		}
	}
	defaults := Limits{}.withDefaults()
	for _, used := range []usage{{memory: machineMemory()}, {processes: 4097}, {threads: 16385}} {
		if !fault.Is(defaults.passedBy(used), fault.ResourceLimit) {
			t.Errorf("the defaults allow %+v", used)
		}
	}
}

// writeFiles imitates the kernel's files in an ordinary folder.
func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOnlyADelegatedGroupIsUsedAndNoLimitIsLifted(t *testing.T) {
	for _, tc := range []struct {
		file, text string
		used       bool
	}{
		{"own/memory.max", "max\n", true},
		{"own/cpu.max", "max 100000\n", true},
		{"own/pids.max", "18000\n", true},
		{"own/pids.max", "100\n", false},
		{"own/memory.max", "1073741824\n", false},
		{"own/cpu.max", "50000 100000\n", false},
		{"cgroup.subtree_control", "pids\n", false},
	} {
		mount := t.TempDir()
		slice := filepath.Join(mount, "slice")
		writeFiles(t, slice, map[string]string{"cgroup.subtree_control": "cpu memory pids\n"})
		writeFiles(t, slice, map[string]string{tc.file: tc.text})
		if os.Geteuid() == 0 {
			if delegatedParent(mount, "/slice/own") != "" {
				t.Fatal("root took a group that was not delegated")
			}
			if err := unix.Setxattr(slice, "user.delegate", []byte("1"), 0); err != nil {
				t.Skip("the temporary folder takes no extended attributes")
			}
		}
		if got := delegatedParent(mount, "/slice/own"); (got == slice) != tc.used {
			t.Errorf("with %q in %s, the parent is %q", tc.text, tc.file, got)
		}
		for _, own := range []string{"", "/", "/../slice/own"} {
			if got := delegatedParent(slice, own); got != "" {
				t.Errorf("the parent of %q is %q", own, got)
			}
		}
	}
}

func TestGroupGetsTheLimitsAndReportsThem(t *testing.T) {
	group := cgroup{dir: t.TempDir(), limits: Limits{Memory: 256 << 20, Processes: 10}}
	writeFiles(t, group.dir, map[string]string{"memory.max": "", "pids.max": ""})
	if err := group.setLimits(); err != nil {
		t.Fatal(err)
	}
	if got := readControl(group.dir+"/memory.max") + " " + readControl(group.dir+"/pids.max"); got != "268435456 16384" {
		t.Errorf("the limits are %s", got)
	}
	for _, tc := range []struct{ memory, pids, want string }{
		{"max 90\noom 0\noom_kill 0\n", "max 0\n", "<nil>"}, // only the cache of files was trimmed
		{"max 0\noom 0\noom_kill 1\n", "max 0\n", "<nil>"},  // the whole machine ran out
		{"max 90\noom 1\noom_kill 1\n", "max 0\n", "256 MiB of memory"},
		{"max 0\noom 0\noom_kill 0\n", "max 3\n", "16384 processes and threads"},
	} {
		writeFiles(t, group.dir, map[string]string{"memory.events": tc.memory, "pids.events": tc.pids})
		if got := fmt.Sprint(group.refused()); !strings.Contains(got, tc.want) {
			t.Errorf("%q and %q give %s", tc.memory, tc.pids, got)
		}
	}
}

func TestOnlyOurOwnAbandonedGroupsAreRemoved(t *testing.T) {
	const noSuchProcess = 1<<22 + 1
	parent, abandoned := t.TempDir(), fmt.Sprintf(groupName, noSuchProcess, 1)
	kept := []string{fmt.Sprintf(groupName, os.Getpid(), 0), abandoned + ".scope", "other.scope"}
	for _, name := range append(kept, abandoned) {
		if err := os.Mkdir(filepath.Join(parent, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	// An ordinary folder takes no limits, so the new group goes too.
	if newCgroup(parent, Limits{Memory: 1 << 30, Processes: 1}) != nil {
		t.Error("a group without limits is used")
	}
	if _, err := os.Stat(filepath.Join(parent, abandoned)); err == nil || len(namesIn(parent)) != len(kept) {
		t.Errorf("these are left: %q", namesIn(parent))
	}
}
