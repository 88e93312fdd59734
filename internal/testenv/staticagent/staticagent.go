// Package staticagent builds a statically linked program for tests of
// confinement, which no preloaded library or proxy variable can restrain. It
// also serves as an agent of the command adapter.
//
// Its arguments are attempts, made in order. These print one line each, either
// "read /a: allowed" or "read /a: denied (why)":
//
//	read PATH        read a file or list a folder; an empty one counts as denied
//	write PATH       append a line to a file, creating it
//	dial IP:PORT     connect by TCP; only loopback addresses are taken
//	unix PATH        connect to a unix socket
//	heartbeat PATH   detach a process that holds the output open and appends to
//	                 PATH every 10 ms, for a minute at most
//	syscall N,A,B,C  make a system call with up to three numbers as arguments
//
// And these steer it:
//
//	env              print "env NAME=value" for each variable
//	say TEXT         print a line
//	sleep DURATION
//	exit STATUS
//	as ROLE          do what follows, up to the next "as", only if LANDRAIL_ROLE is ROLE
//
// It exits with 0 whatever was denied, and with 2 on wrong usage.
package staticagent

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
)

// Variable names a built copy, for tests that run as a user who cannot build one.
const Variable = "LANDRAIL_TEST_STATICAGENT"

//go:embed program/main.go
var source []byte

// Path returns the program's absolute path. It is built once for each version
// of its source, and shared by the tests of all packages.
func Path(t testenv.Skipper) string {
	if path := os.Getenv(Variable); path != "" {
		return path
	}
	testenv.Program(t, "go")
	path, err := built()
	if err != nil {
		t.Fatal("build staticagent: " + err.Error())
	}
	return path
}

var built = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("landrail-staticagent-%d", os.Geteuid()))
	if err := privatefs.Dir(dir); err != nil {
		return "", err
	}
	path := filepath.Join(dir, fmt.Sprintf("%s-%.6x", runtime.GOARCH, sha256.Sum256(source)))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	work, err := os.MkdirTemp(dir, "build-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "main.go"), source, 0o600); err != nil {
		return "", err
	}
	err = proc.Run(context.Background(), proc.Command{
		Args: []string{"go", "build", "-o", "program", "main.go"},
		Dir:  work,
		Env:  proc.Env(os.Environ()).With("CGO_ENABLED=0", "GOFLAGS=-buildvcs=false"),
	})
	if err != nil {
		return "", err
	}
	return path, os.Rename(filepath.Join(work, "program"), path)
})
