package sandbox

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/base/proc"
)

func inOrder(t *testing.T, profile string, parts ...string) {
	t.Helper()
	for _, next := range parts {
		var found bool
		if _, profile, found = strings.Cut(profile, next); !found {
			t.Fatalf("%s is missing or out of order", next)
		}
	}
}

func TestSeatbeltProfileKeepsPathsAsData(t *testing.T) {
	state := filepath.Join(proc.Resolved(t.TempDir()), "a\")) (allow default) ;\\ %s\né")
	work := filepath.Join(state, "work")
	spec := Spec{Hide: []string{state}, Mounts: []Mount{{Source: work, Target: "/repo", Access: Writable}}, Ports: []Port{{Number: 5432, Direct: true}}}
	spec.NoHostSockets = true
	s := &stage{spec: spec, home: "/h", tmp: "/t", places: arrange(spec)}
	args := seatbeltCommand(s.pathRules(), loopbackRules(t.Context(), spec))
	profile := args[len(args)-2]
	if !slices.Contains(args, "PATH2="+state) || !slices.Contains(args, "PATH3="+work) || strings.Contains(profile, "allow default") {
		t.Fatalf("%q", args)
	}
	inOrder(t, profile, "(deny default)", `(deny file-read* file-write* (subpath (param "PATH2")))`, `file-write* (subpath (param "PATH3"))`,
		`(deny network-outbound (remote unix-socket (subpath (param "PATH3"))))`, `(remote tcp "localhost:5432")`)
	if strings.Contains(profile, ":*") {
		t.Error("a task with a limited network has more ports than it was given")
	}
}

// The stand-in cannot enforce these, so only their text is held.
func TestSeatbeltProfileOpensWhatTheCLIsNeedAndNoKeychain(t *testing.T) {
	for _, needed := range []string{
		"(deny process-info*", `"com.apple.cfprefsd.agent"`, `(ipc-posix-name-prefix "apple.cfprefs.")`, `(preference-domain "com.openai.codex"`,
		`"com.apple.bsd.dirhelper"`, "com.apple.dt.Xcode.plist", `(extension "com.apple.sandbox.pty")`, "(allow mach-host*)", `"kern.proc.all"`,
	} {
		inOrder(t, seatbeltBase, needed)
	}
	for _, closed := range []string{"SecurityServer", "securityd", "Keychains", "pasteboard", "launchservicesd", "procargs", "(allow user-preference-read)"} {
		if strings.Contains(seatbeltBase, closed) {
			t.Errorf("the profile names %s", closed)
		}
	}
}

func TestSeatbeltPinsTheFoldersAboveAHiddenFile(t *testing.T) {
	work := proc.Resolved(t.TempDir())
	hidden := filepath.Join(work, "a", "b", ".npmrc")
	writeFiles(t, work, "a/b/.npmrc")
	spec := Spec{Hide: []string{hidden, filepath.Join(work, "c", "absent")}, Mounts: []Mount{{Source: work, Access: Writable}}}
	var pinned []string
	for _, r := range (&stage{spec: spec, home: "/h", tmp: "/t", places: arrange(spec)}).pathRules() {
		if r.rule == pinnedRule {
			pinned = append(pinned, strings.TrimPrefix(r.path, work))
		}
	}
	if diff := cmp.Diff([]string{"/a/b", "/a"}, pinned); diff != "" {
		t.Error(diff)
	}
}

func TestSeatbeltClosesTakenPortsAndThoseOfLaterSandboxes(t *testing.T) {
	rules := ownServerRules([]int{6379, 5432, 6379}, []int{5432, firstOwnPort})
	inOrder(t, rules, `"localhost:*"`, "(deny network-bind", `"*:5432"`, "(deny network-outbound", `"localhost:6379"`,
		fmt.Sprintf(`"localhost:%d"`, firstOwnPort+1), fmt.Sprintf(`"localhost:%d"`, firstOwnPort+ownPorts-1),
		`"localhost:24944"`, `"localhost:25071"`) // those of landrail web
	if strings.Contains(rules, `"localhost:5432"`) || strings.Contains(rules, fmt.Sprintf(`"localhost:%d"`, firstOwnPort)) {
		t.Error("a granted port is closed")
	}
	listener, err := Listen(unmounted{confine: confineWithSeatbelt})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	inOrder(t, ownServerRules(nil, nil), fmt.Sprintf(`"localhost:%d"`, listener.Addr().(*net.TCPAddr).Port))
}

func TestSeatbeltReadsListsOfPorts(t *testing.T) {
	for i, output := range []string{
		`Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.50123        127.0.0.1.5432         ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.7000                 *.*                    LISTEN
tcp6       0      0  fe80::aede:48ff:.49153 *.*                    LISTEN
tcp4       0      0  *.*                    *.*                    CLOSED
`,
		"p501\nf7\nn127.0.0.1:5432\np80\nf12\nn*:7000\nf13\nn[fe80:4::aede:48ff:fe00:1122]:49153\nf14\nn*:*\n",
	} {
		if diff := cmp.Diff([]int{5432, 7000, 49153}, portListers[i].parse(output)); diff != "" {
			t.Errorf("%s: %s", portListers[i].args[0], diff)
		}
	}
}

func TestSeatbeltDistrustsAListThatLacksAKnownPort(t *testing.T) {
	blind := portLister{args: []string{"/bin/sh", "-c", "echo 'n*:1'"}, address: lsofAddress}
	if ports, known := listeningPorts(t.Context(), []portLister{blind}); known {
		t.Errorf("believed %v", ports)
	}
}

func FuzzPortLists(f *testing.F) {
	f.Add("tcp4 0 0 *.80 *.* LISTEN\nn*:99999\nn\n")
	f.Fuzz(func(t *testing.T, output string) {
		for _, lister := range portListers {
			if slices.ContainsFunc(lister.parse(output), func(port int) bool { return port < 1 || port > 65535 }) {
				t.Error("Seatbelt would refuse a port")
			}
		}
	})
}

func TestSeatbeltFindsEveryXcode(t *testing.T) {
	root := proc.Resolved(t.TempDir())
	writeFiles(t, root, "Applications/Xcode-beta.app/a", "Applications/Xcode_16.app/a", "Applications/Mail.app/a", "Volumes/X.app/Contents/Developer/a", "var/db/a")
	if err := os.Symlink(root+"/Volumes/X.app/Contents/Developer", root+"/var/db/xcode_select_link"); err != nil {
		t.Fatal(err)
	}
	want := []string{root + "/Applications/Xcode-beta.app", root + "/Applications/Xcode_16.app", root + "/Volumes/X.app"}
	if diff := cmp.Diff(want, xcodeFolders(root)); diff != "" {
		t.Error(diff)
	}
}

func writeFiles(t *testing.T, root string, names ...string) {
	t.Helper()
	for _, name := range names {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
