package script

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/testenv"
)

// insideWrapper finds its folder again, since a mount may cover the one that it was started in.
const insideWrapper = `#!/bin/sh
exec nsenter --target %d --user --mount --preserve-credentials sh -c 'cd "$0" && exec "$@"' "$PWD" "$@"
`

// mounts gives the script a mount namespace, and the program inside to run commands in it.
func mounts(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 0, "mounts")
	t := worldOf(ts).t
	testenv.Program(t, "nsenter")
	if exec.Command(testenv.Program(t, "unshare"), "-Urm", "true").Run() != nil {
		// Ubuntu allows it only to programs with a profile.
		testenv.Missing(t, "a system that lets unshare make a user namespace")
	}
	start(ts, false, []string{"mounts", "unshare", "-Urm", "sh", "-c", "echo entered >&2; exec sleep 3600"})
	expect(ts, false, []string{"mounts", "entered"})
	wrapper := fmt.Appendf(nil, insideWrapper, jobNamed(ts, "mounts").cmd.Process.Pid)
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "bin", "wrapper-inside"), wrapper, 0o644))
	// A file that this process wrote may still be open in a child that another script is starting.
	ts.Check(ts.Exec("sh", "-c", `cd "$WORK/bin" && install -m 755 wrapper-inside inside`))
}

// thaw unpacks an archive that lies beside the script into $WORK/sample, and makes its state the script's.
func thaw(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "thaw ARCHIVE")
	archive := filepath.Join(worldOf(ts).area, args[0])
	sample := filepath.Join(ts.Getenv("WORK"), "sample")
	ts.Check(os.Mkdir(sample, 0o700))
	ts.Check(ts.Exec("tar", "-xzf", archive, "--no-same-owner", "-C", sample))
	ts.Setenv("LANDRAIL_HOME", filepath.Join(sample, "state"))
}
