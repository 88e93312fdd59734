package step

import (
	"context"
	"io"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// A shellRunner runs a check that is a shell command. The other runners embed it for their defaults.
type shellRunner struct {
	performer *Performer
	config    config.Check
}

func (r shellRunner) sandboxSpec(
	ctx context.Context,
	terms run.Terms,
	checkout []sandbox.Mount,
	use toolchain.Use,
) (sandbox.Spec, error) {
	return r.performer.sandboxSpec(ctx, terms, checkout, use)
}

func (r shellRunner) command(spec sandbox.Spec, out io.Writer) (sandbox.Spec, error) {
	script, err := shellscript.Strict(r.config.Run)
	if err != nil {
		return spec, refusedCommand{error: err}
	}
	spec.Args, spec.Stdout = shellIn(r.dir(spec), script), out
	return spec, nil
}

// dir is the check's working folder inside the sandbox.
func (r shellRunner) dir(spec sandbox.Spec) string { return filepath.Join(spec.Dir, r.config.Dir) }

func (shellRunner) saveOutput(run.State, string, *check.Result, io.Writer) error { return nil }

func (shellRunner) confirmPass(context.Context, run.Terms, []sandbox.Mount, string, *check.Result) error {
	return nil
}

func (shellRunner) judge(context.Context, run.State, []sandbox.Mount, int, *check.Result) (bool, error) {
	return false, nil
}

func (r shellRunner) diagnosable() (string, bool) { return r.config.Run, true }

// shellIn enters the folder inside the sandbox, so that a candidate which removed it fails the check.
func shellIn(dir, script string) []string {
	return []string{"/bin/sh", "-c", `cd -- "$1" || exit 127; exec /bin/sh -c "$2"`, "sh", dir, script}
}
