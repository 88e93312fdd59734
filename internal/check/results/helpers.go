package results

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
)

// The folders in a Collector's own. The shims know these names too.
const (
	helpersDir = "helpers"
	goDir      = "go"
	probesDir  = "probes"
)

//go:embed shims
var shims embed.FS

// standIns are the programs that get a shim of the same name at the front of PATH.
var standIns = []string{"go"}

// install writes the helpers, and returns the variables that make runners use them.
func (c *Collector) install(env proc.Env) ([]string, error) {
	helpers := filepath.Join(c.site.Dir, helpersDir)
	if err := errors.Join(os.MkdirAll(filepath.Join(helpers, "bin"), 0o700), c.emptyReports()); err != nil {
		return nil, err
	}
	variables, err := c.installProbes(env)
	if err != nil {
		return nil, err
	}
	// A shim for a program that is absent would make a script believe that it is there.
	var present []string
	for _, program := range standIns {
		if _, err := env.LookPath(program); err == nil {
			present = append(present, program)
		}
	}
	if len(present) == 0 || strings.ContainsAny(c.site.Inside, `:"`) {
		return variables, nil
	}
	files, _ := fs.Sub(shims, "shims")
	err = errors.Join(
		os.CopyFS(helpers, files),
		os.WriteFile(filepath.Join(helpers, "restore-env"), restoreScript(env, variables), 0o600),
	)
	for _, program := range present {
		shim := filepath.Join(helpers, "bin", program)
		err = errors.Join(err, os.Rename(filepath.Join(helpers, program), shim), os.Chmod(shim, 0o700))
	}
	bin := filepath.Join(c.site.Inside, helpersDir, "bin")
	if !executable(filepath.Join(helpers, "bin", present[0])) {
		return variables, err
	}
	return append(variables, "PATH="+bin+":"+env.With(variables...).Get("PATH")), err
}

// executable is false on a file system that is mounted noexec.
func executable(file string) bool { return unix.Access(file, unix.X_OK) == nil }

// restoreScript undoes the variables, so that a runner which a test starts is not observed.
// It leaves one that the check has changed since. The old value is a part of the new one, and is not written down.
func restoreScript(env proc.Env, variables []string) []byte {
	var script []byte
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if old := env.Get(name); old == "" {
			script = fmt.Appendf(script, "[ \"${%s-}\" != %s ] || unset %[1]s\n", name, shellescape.Quote(value))
		} else if before, after, found := strings.Cut(value, old); found {
			script = fmt.Appendf(script, "%s=${%[1]s#%s}; %[1]s=${%[1]s%%%[3]s}\n",
				name, shellescape.Quote(before), shellescape.Quote(after))
		}
	}
	return script
}

// emptyReports makes the folders in which the helpers report.
func (c *Collector) emptyReports() (err error) {
	for _, name := range []string{goDir, probesDir} {
		dir := filepath.Join(c.site.Dir, name)
		err = errors.Join(err, privatefs.RemoveAll(dir), os.Mkdir(dir, 0o700))
	}
	return err
}
