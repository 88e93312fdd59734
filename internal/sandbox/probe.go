package sandbox

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
)

// Probe builds one sandbox under scratch and tests it, since a system may allow namespaces and
// still deny what they are needed for, or accept a profile and not enforce it. The program in it
// aims only at files and a port that Probe itself set up. None only has to start a program.
func Probe(ctx context.Context, b Backend, scratch string) error {
	folder, err := privatefs.NewScratch(scratch, "probe-")
	if err != nil {
		return err
	}
	defer folder.Remove() //nolint:errcheck // what stays goes with the next one
	spec, err := probeSpec(folder.Dir)
	if err != nil {
		return err
	}
	switch listener, err := net.Listen("tcp", "127.0.0.1:0"); {
	case err == nil:
		defer listener.Close()
		spec.Args = append(spec.Args, listener.Addr().String())
	case !errors.Is(err, syscall.EADDRNOTAVAIL): // which means that the host has no loopback to reach
		return unavailable("cannot listen on the loopback to test it: %w", err)
	}
	output := proc.NewTail(1 << 10)
	spec.Stdout, spec.Stderr = output, output
	status, err := b.Run(ctx, spec)
	if err != nil {
		return err
	}
	// The program also says that it finished, or one that never ran would pass.
	lines := strings.Split(strings.TrimSpace(output.String()), "\n")
	if status != 0 || !slices.Contains(lines, probeFinished) {
		return unavailable("a test program ended with status %d in it: %s", status, output)
	}
	breaches, err := probeBreaches(folder.Dir, lines)
	if err != nil || len(breaches) == 0 || b.Name() == None {
		return err
	}
	return fault.New(fault.SandboxUnavailable, "the %s sandbox failed its confinement test: a program in it %s",
		b.Name(), strings.Join(breaches, ", and ")).
		Then("try outside any other sandbox or container, and if it still fails, report it as SECURITY.md describes")
}

// probeSpec fills dir with the files that the probe's program tries.
func probeSpec(dir string) (Spec, error) {
	self, err := os.Executable()
	if err != nil {
		return Spec{}, err
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{probeOutside, probeHidden, probeReadOnly, probeThrowaway, probeLock} {
		if err := errors.Join(
			privatefs.Dir(filepath.Dir(in(name))),
			os.WriteFile(in(name), []byte(name), 0o600),
		); err != nil {
			return Spec{}, err
		}
	}
	const program, workspace = "/landrail-probe", "/probe"
	return Spec{
		Args: []string{program, probeArgument, dir},
		Dir:  workspace,
		Env:  proc.Env{"GORACE=atexit_sleep_ms=0"}, // or a build with the race detector waits a second
		Mounts: append([]Mount{
			{Source: filepath.Dir(in(probeThrowaway)), Target: workspace, Access: Throwaway},
			{Source: filepath.Dir(in(probeReadOnly))},
			{Source: filepath.Dir(in(probeLock)), Access: Writable},
			{Source: self, Target: program},
		}, ownLoader(self)...),
		Hide:    []string{in(probeHidden)},
		Scratch: in("scratch"), // so that no copy is kept
	}, nil
}

// probeBreaches lists what the program did that it should not have. It takes the program's word
// only for what leaves no trace.
func probeBreaches(dir string, lines []string) (breaches []string, err error) {
	for _, breach := range []string{readOutside, readHidden, reachedListener} {
		if slices.Contains(lines, breach) {
			breaches = append(breaches, breach)
		}
	}
	for _, target := range []struct{ name, breach string }{
		{name: probeOutside, breach: "wrote a file outside it"},
		{name: probeReadOnly, breach: "wrote a read-only file"},
		{name: probeThrowaway, breach: "wrote through a temporary copy"},
	} {
		if content, _ := os.ReadFile(filepath.Join(dir, target.name)); string(content) != target.name {
			breaches = append(breaches, target.breach)
		}
	}
	lock := flock.New(filepath.Join(dir, probeLock))
	defer lock.Close()
	free, err := lock.TryLock()
	if !free {
		breaches = append(breaches, "left a process running")
	}
	return breaches, err
}
