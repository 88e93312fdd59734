package identity

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/task/manifest"
)

const (
	// maxBytes limits a file, a command's output and a server's answer.
	maxBytes       = 1 << 20
	commandTimeout = 30 * time.Second
)

var (
	// errAbsent marks a value that is not there, as opposed to one that cannot be read.
	errAbsent  = errors.New("missing or empty")
	errTooLong = errors.New("larger than 1 MiB")
)

// Sources are where a manifest's values are looked for.
type Sources struct {
	Host proc.Env
	Dir  string // the caller's folder
	// Vault reads an entry of the user's vault. Nil means that there is none.
	Vault func(name string) (string, error)
	// Ours are landrail's own folders, with symlinks resolved. No value comes from them.
	Ours []string
	// Readable, unless nil, are the only places that a value's file may lie in. Their symlinks are resolved.
	Readable []string
	// Run starts a value's command where it cannot see Ours.
	Run func(context.Context, proc.Command) error
	// Confined says that Run keeps to the task's contract.
	Confined bool
	// NoCommands, if set, is the refusal for a value that a command would print.
	NoCommands error
}

// Value finds a value, which is never empty. A command gets the operational
// variables and the NAME=value pairs of extraEnv. No error quotes what was read.
func (s Sources) Value(ctx context.Context, from manifest.ValueFrom, extraEnv ...string) (string, error) {
	switch {
	case from.Env != "":
		if value := strings.TrimSpace(s.Host.With(extraEnv...).Get(from.Env)); value != "" {
			return value, nil
		}
		return "", fault.New(fault.TokenNotFound, "the variable %s is %w", from.Env, errAbsent).
			Then("export %s=...", from.Env)
	case from.File != "":
		target, err := filepath.EvalSymlinks(s.path(from.File))
		if err == nil && s.Readable != nil && !within(s.Readable, target) {
			return "", fault.New(fault.ContractViolation, "the file %s is outside the task's contract", from.File).
				Then("add it to contract.allowed_paths, or give the task `approval: {policy: manual}`")
		}
		return s.file(from.File)
	case from.Command != "":
		return s.command(ctx, from.Command, extraEnv)
	case from.Vault != "" && s.Vault != nil:
		return s.Vault(from.Vault)
	case from.Vault != "":
		return "", fault.New(fault.UnsupportedCapability, "the vault entry %s cannot be read here", from.Vault)
	case from.Literal != "":
		return from.Literal, nil
	}
	return "", fault.New(fault.InvalidInput, "a value_from names no source").Then("landrail task validate MANIFEST")
}

func (s Sources) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

func (s Sources) file(name string) (string, error) {
	if target, err := filepath.EvalSymlinks(s.path(name)); err == nil && within(s.Ours, target) {
		return "", fault.New(fault.ContractViolation, "the file %s is landrail's own, and hidden from tasks", name).
			Then("name another file")
	}
	data, err := readRegular(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.New(fault.TokenFileNotFound, "the file %s is %w", name, errAbsent).
			Then("create it, or correct the path in the manifest")
	}
	if err != nil {
		return "", fault.New(fault.IdentityFailed, "cannot read %s: %w", name, err)
	}
	if value := tidy(data); value != "" {
		return value, nil
	}
	return "", fault.New(fault.TokenFileEmpty, "the file %s is %w", name, errAbsent).Then("put the value in it")
}

func within(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return proc.Within(dir, path) })
}

// readRegular refuses a pipe or a device, which could block for ever.
func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxBytes:
		return nil, errTooLong
	}
	data, err := os.ReadFile(path)
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it holds NUL bytes, as UTF-16 does; save it as UTF-8")
	}
	return data, err
}

func readableByAll(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o004 != 0
}

func (s Sources) command(ctx context.Context, script string, extraEnv []string) (string, error) {
	if s.NoCommands != nil {
		return "", s.NoCommands
	}
	limited, cancel := awake.WithTimeout(ctx, commandTimeout)
	defer cancel()
	out := &capped{stop: cancel}
	// A secret helper's stderr can hold the secret.
	err := s.Run(
		limited,
		proc.Command{
			Args:   []string{"/bin/sh", "-c", script},
			Dir:    s.Dir,
			Env:    s.Host.Operational().With(extraEnv...),
			Stdout: out,
			Stderr: io.Discard,
		},
	)
	failed := func(format string, args ...any) (string, error) {
		next := "run the manifest's command yourself to see why"
		if s.Confined {
			next += "; if it needs more than the task's contract allows, give the task `approval: {policy: manual}`"
		}
		return "", fault.New(fault.IdentityFailed, "a value's command "+format, args...).Then("%s", next)
	}
	switch value := tidy(out.data); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case out.overflowed:
		return failed("printed something %w", errTooLong)
	case errors.Is(err, context.DeadlineExceeded):
		return failed("took over %s", commandTimeout)
	case proc.ExitCode(err) > 0:
		return failed("exited with %d", proc.ExitCode(err))
	case err != nil:
		return failed("could not run: %w", err)
	case value == "":
		return failed("printed nothing")
	default:
		return value, nil
	}
}

// capped keeps up to maxBytes, and stops the writer of more.
type capped struct {
	data       []byte
	overflowed bool
	stop       func()
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > maxBytes {
		c.overflowed = true
		c.stop()
		return 0, errTooLong
	}
	c.data = append(c.data, p...)
	return len(p), nil
}

// tidy drops what editors put around a value.
func tidy(data []byte) string {
	return strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
}
