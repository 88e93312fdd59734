package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"

	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// A pendingRoot is a layout that is made while the kernel makes the namespaces
// and the launcher's runtime starts.
type pendingRoot struct {
	done  chan struct{} // the rest is set once this is closed
	disk  *scratch
	steps []launcher.Step
	err   error
}

func beginLayout(ctx context.Context, spec Spec, overlays bool) *pendingRoot {
	p := &pendingRoot{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.disk, p.err = newScratch(spec.Scratch)
		if p.err != nil {
			return
		}
		var err error
		p.steps, err = layOut(ctx, spec, p.disk, overlays && holdsUppers(p.disk.dir))
		p.err = ctx.Err()
		if p.err == nil && err != nil {
			p.err = unavailable("%w", err)
		}
	}()
	return p
}

func (p *pendingRoot) wait() ([]launcher.Step, error) {
	<-p.done
	return p.steps, p.err
}

func (p *pendingRoot) remove() error {
	<-p.done
	if p.disk == nil {
		return nil
	}
	return p.disk.remove()
}

// A planReader gives the launcher its plan once the root is laid out. If that
// fails it gives nothing, and the launcher ends with nothing started.
type planReader struct {
	plan    launcher.Plan
	root    *pendingRoot
	encoded *bytes.Buffer
}

func (r *planReader) Read(p []byte) (int, error) {
	if r.encoded == nil {
		steps, err := r.root.wait()
		if err != nil {
			return 0, err
		}
		if !r.plan.Wrapped {
			r.plan.Steps = steps
		}
		r.encoded = &bytes.Buffer{}
		if err := gob.NewEncoder(r.encoded).Encode(r.plan); err != nil {
			return 0, err
		}
	}
	return r.encoded.Read(p)
}
