// Package git runs the git program on the host, in one of two postures: in the
// user's repository with their configuration, or in a repository of ours with
// nobody's. Neither runs a hook or a file-system monitor.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/base/proc"
)

// A Runner runs git commands in one repository. Methods that return a Runner
// leave the receiver as it was.
type Runner struct {
	dir        string
	env        proc.Env
	flags      []string
	user       bool // the user's configuration is read, and may name hooks
	stdin      io.Reader
	foreground bool
	unattended bool
}

// inert switches off the programs that git would start by itself.
var inert = []string{
	"core.hooksPath=/dev/null",
	"core.fsmonitor=false",
	"core.alternateRefsCommand=true",
	"gc.auto=0",
	"maintenance.auto=false",
}

// lowMemory makes git stream a large file, which may not fit in memory.
var lowMemory = []string{"core.bigFileThreshold=8m", "core.packedGitWindowSize=32m", "core.packedGitLimit=256m"}

// configLocations say where the user's own git configuration is.
var configLocations = []string{
	"XDG_CONFIG_HOME",
	"GIT_CONFIG_GLOBAL",
	"GIT_CONFIG_SYSTEM",
	"GIT_CONFIG_NOSYSTEM",
	"GIT_EXEC_PATH",
}

// User runs git in dir with the user's configuration. A command that only
// reads leaves their index alone.
func User(host proc.Env, dir string) Runner {
	env := host.Operational(configLocations...).With("GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	return Runner{dir: dir, user: true, env: env}.Config(slices.Concat(inert, lowMemory, eventsOff())...)
}

// Private runs git on gitDir, a repository of ours, with no user or system
// configuration, attributes or ignore file.
func Private(host proc.Env, gitDir string) Runner {
	return Runner{
		dir: "/",
		env: host.Only("PATH", "TMPDIR", "GIT_EXEC_PATH").With("GIT_DIR="+gitDir, "LC_ALL=C",
			"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1"),
	}.Config(slices.Concat(inert, lowMemory, []string{"core.attributesFile=/dev/null",
		"core.excludesFile=/dev/null"})...)
}

// In sets the working folder.
func (r Runner) In(dir string) Runner { r.dir = dir; return r }

// Env sets NAME=value pairs.
func (r Runner) Env(pairs ...string) Runner { r.env = r.env.With(pairs...); return r }

// Config sets key=value pairs of git's configuration.
func (r Runner) Config(pairs ...string) Runner {
	r.flags = slices.Clip(r.flags)
	for _, pair := range pairs {
		r.flags = append(r.flags, "-c", pair)
	}
	return r
}

// Set sets one key of git's configuration. Unlike with Config, the key may hold an equals sign.
func (r Runner) Set(key, value string) Runner {
	variable := fmt.Sprintf("LANDRAIL_GIT_VALUE_%d", len(r.flags))
	r.flags = slices.Concat(r.flags, []string{"--config-env=" + key + "=" + variable})
	return r.Env(variable + "=" + value)
}

// Stdin sets the standard input.
func (r Runner) Stdin(in io.Reader) Runner { r.stdin = in; return r }

// Foreground lets git and its helpers ask on the terminal.
func (r Runner) Foreground() Runner { r.foreground = true; return r }

// Command returns the process that runs git with these arguments.
func (r Runner) Command(ctx context.Context, args ...string) (proc.Command, error) {
	r, err := r.withoutNamedHooks(ctx, args[0])
	command := proc.Command{
		Args: slices.Concat([]string{"git"}, r.flags, args),
		Dir:  r.dir, Env: r.env, Stdin: r.stdin, Foreground: r.foreground,
	}
	if r.unattended {
		command = Unattended(command)
	}
	return command, err
}

// Stream runs git with its stdout going to out. A failure has a
// proc.ExitError in its chain.
func (r Runner) Stream(ctx context.Context, out io.Writer, args ...string) error {
	command, err := r.Command(ctx, args...)
	if err == nil {
		command.Stdout = out
		err = proc.Run(ctx, command)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], withCause(err))
	}
	return nil
}

// A fullDisk is a failure of git's that counts as syscall.ENOSPC.
type fullDisk struct{ error }

func (e fullDisk) Unwrap() []error { return []error{e.error, syscall.ENOSPC} }

// withCause recognises a full disk, which git tells only in words.
func withCause(err error) error {
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		for _, words := range []string{"No space left on device", "Out of diskspace", "Disk quota exceeded"} {
			if strings.Contains(exit.Stderr, words) {
				return fullDisk{error: err}
			}
		}
	}
	return err
}

// Run runs git for its effect.
func (r Runner) Run(ctx context.Context, args ...string) error { return r.Stream(ctx, nil, args...) }

// Output returns git's stdout, also when it fails.
func (r Runner) Output(ctx context.Context, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := r.Stream(ctx, &out, args...)
	return out.Bytes(), err
}

// Line returns git's stdout without its final newline.
func (r Runner) Line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Output(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Fields returns the NUL-terminated fields of a command run with -z.
func (r Runner) Fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Output(ctx, args...)
	if len(out) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), err
}
