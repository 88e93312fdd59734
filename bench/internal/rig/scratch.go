package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/proc"
)

// ScratchFolder makes the folder that holds all that the measurement writes.
func ScratchFolder(keep string) (string, error) {
	if keep == "" {
		// Not in /tmp, which is often in memory.
		return os.MkdirTemp("/var/tmp", "landrail-bench-")
	}
	if err := os.Mkdir(keep, 0o700); errors.Is(err, os.ErrExist) {
		return "", fmt.Errorf("%s exists, and may hold the answers of earlier runs: give -keep a new folder", keep)
	} else if err != nil {
		return "", err
	}
	return filepath.Abs(keep)
}

// LandrailProgram returns the absolute path of the given landrail, or builds one in scratch.
func LandrailProgram(ctx context.Context, given, scratch string) (string, error) {
	if given != "" {
		path, err := filepath.Abs(given)
		if err != nil {
			return "", err
		}
		return proc.Env{}.LookPath(path)
	}
	path := filepath.Join(scratch, "landrail")
	return path, proc.Run(ctx, proc.Command{
		Args: []string{"go", "build", "-o", path, "github.com/landrail/landrail/cmd/landrail"},
		Env:  proc.Env(os.Environ()).With("CGO_ENABLED=0"),
	})
}
