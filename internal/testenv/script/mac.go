package script

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/seatbeltstub"
)

// macFiles are laid over Linux's own, from $WORK/mac.
var macFiles = map[string]string{
	// The command has a process namespace too, so that no signal can reach beyond the test.
	"enter": `#!/bin/sh
exec unshare --map-root-user --mount --pid --fork --kill-child --mount-proc sh -ec '
for folder in /usr/bin /usr/sbin /etc; do mount -t overlay -o "lowerdir=$0$folder:$folder" overlay $folder; done
"$@"
exit' "$WORK/mac" "$@"
`,
	"usr/sbin/netstat": `#!/bin/sh
cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | while read -r _ address _ state _; do
	if [ "$state" = 0A ]; then echo "tcp4 0 0 127.0.0.1.$((0x${address#*:})) *.* LISTEN"; fi
done
`,
	"usr/bin/getconf": `#!/bin/sh
case $1 in
DARWIN_USER_TEMP_DIR) echo "@WORK@/mac/T/${DIRHELPER_USER_DIR_SUFFIX:+$DIRHELPER_USER_DIR_SUFFIX/}" ;;
*) exit 1 ;;
esac
`,
	"T/xcrun_db":                  "the user's cache\n",
	"etc/codex/requirements.toml": "# An administrator's policy.\n",
	"etc/gitconfig":               "[credential]\nhelper = osxkeychain\n",
}

// mac installs the program mac, which runs a command on macOS. On Linux it runs it where sandbox-exec
// is the stand-in, and where the system has the files and programs of a Mac that landrail meets.
func mac(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 0, "mac")
	work, t := ts.Getenv("WORK"), worldOf(ts).t
	if runtime.GOOS == "darwin" {
		link(ts, "mac", "/usr/bin/env")
		return
	}
	if !seatbeltstub.Supported() {
		testenv.Missing(t, "a kernel with Landlock 6")
	}
	if exec.Command(testenv.Program(t, "unshare"), "-Urm", "true").Run() != nil {
		testenv.Missing(t, "a system that lets unshare make a user namespace")
	}
	for name, content := range macFiles {
		path, draft := filepath.Join(work, "mac", name), filepath.Join(work, "mac-draft")
		ts.Check(os.WriteFile(draft, []byte(strings.ReplaceAll(content, "@WORK@", work)), 0o644))
		// A file that this process wrote may still be open in a child that another script is starting.
		ts.Check(ts.Exec("install", "-D", draft, path))
	}
	roots := filepath.Join(work, "mac", "etc", "ssl", "cert.pem")
	ts.Check(ts.Exec("install", "-D", "/etc/ssl/certs/ca-certificates.crt", roots))
	stub, err := proc.Env{"PATH=" + ts.Getenv("PATH")}.LookPath(seatbeltstub.Name)
	ts.Check(err)
	ts.Check(os.Symlink(stub, filepath.Join(work, "mac", "usr", "bin", seatbeltstub.Name)))
	link(ts, "mac", filepath.Join(work, "mac", "enter"))
}
