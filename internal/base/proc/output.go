package proc

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/landrail/landrail/internal/base/awake"
)

// outputs copies what a child prints. Package exec would do that, but its limit on the copying also
// runs while this process is suspended, and then cuts the output short.
type outputs struct {
	ours, theirs []*os.File
	copying      sync.WaitGroup
	failures     [2]error
}

// pipeOutputs gives cmd a pipe in place of each writer that is not a file. The caller calls finish.
func pipeOutputs(cmd *exec.Cmd) (o *outputs, err error) {
	o = &outputs{}
	shared := sameWriter(cmd.Stdout, cmd.Stderr)
	if cmd.Stdout, err = o.pipe(cmd.Stdout, &o.failures[0]); err != nil || shared {
		cmd.Stderr = cmd.Stdout
		return o, err
	}
	cmd.Stderr, err = o.pipe(cmd.Stderr, &o.failures[1])
	return o, err
}

func sameWriter(a, b io.Writer) bool {
	defer func() { _ = recover() }() // writers that cannot be compared are different
	return a == b
}

func (o *outputs) pipe(to io.Writer, failure *error) (io.Writer, error) {
	if _, isFile := to.(*os.File); isFile || to == nil {
		return to, nil
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.ours, o.theirs = append(o.ours, ours), append(o.theirs, theirs)
	o.copying.Go(func() {
		defer ours.Close()
		if _, err := io.Copy(to, ours); !errors.Is(err, os.ErrClosed) {
			*failure = err
		}
	})
	return theirs, nil
}

// finish waits for the rest of the output, which the child's own children may hold open for drain.
func (o *outputs) finish() error {
	closeAll(o.theirs)
	defer awake.AfterFunc(drain, func() { closeAll(o.ours) })()
	o.copying.Wait()
	return cmp.Or(o.failures[:]...)
}

func closeAll(pipes []*os.File) {
	for _, pipe := range pipes {
		pipe.Close() // closing a pipe loses nothing that was written
	}
}
