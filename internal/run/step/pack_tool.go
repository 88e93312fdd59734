package step

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/pack"
	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	// packToolPrefix keeps a pack's names apart from those of our own tools.
	packToolPrefix = "pack_"
	// maxToolOutput bounds what an agent gets of a tool's stdout, and of its stderr.
	maxToolOutput = 64 << 10
)

var errToolOutput = fmt.Errorf("it printed more than %d KiB, and was ended", maxToolOutput>>10)

// A packTool is a pack's tool as one call's agent has it.
type packTool struct {
	p *Performer
	pack.Tool
	loaded loadedPack
	terms  run.Terms
	caller sandbox.Spec
	role   agent.Role
}

func (t packTool) offer() tools.Tool {
	return tools.Tool{Name: packToolPrefix + t.Name, Description: t.Description, Schema: t.Input.JSON, Call: t.call}
}

// call reads the grant again each time, so that revoking it also affects an agent that is already running.
func (t packTool) call(ctx context.Context, arguments json.RawMessage) (string, error) {
	granted, err := pack.StoreIn(t.p.deps.Paths.State).Granted(t.loaded.Pack)
	if err != nil {
		return "", err
	}
	input, err := t.Input.Line(arguments)
	if err != nil {
		return "", fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	allowed := t.Capabilities.Within(granted).Within(t.terms.Pack.Granted)
	spec, err := t.sandboxSpec(ctx, allowed)
	if err != nil {
		return "", err
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := awake.WithTimeoutCause(
		ctx,
		t.Timeout,
		fmt.Errorf("it took longer than %s, and was ended", t.Timeout),
	)
	defer cancel()
	// Redaction comes before the cuts, which could split a secret.
	stdout, stderr := &cappedText{overflow: func() { stop(errToolOutput) }}, proc.NewTail(maxToolOutput)
	redactedOut, redactedErr := t.p.deps.Redactor.Writer(stdout), t.p.deps.Redactor.Writer(stderr)
	plainOut, plainErr := safetext.Writer(redactedOut), safetext.Writer(redactedErr)
	spec.Stdin = bytes.NewReader(input)
	spec.Stdout = plainOut
	spec.Stderr = plainErr
	exit, denied, err := t.p.runAsCheck(ctx, run.Access{Network: config.Network{Checks: allowed.Hosts()}}, spec)
	err = errors.Join(err, plainOut.Close(), plainErr.Close(), redactedOut.Close(), redactedErr.Close())
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil && exit == 0:
		return stdout.text.String(), nil
	case err == nil:
		err = fmt.Errorf("it exited with status %d", exit)
	}
	if len(denied) > 0 {
		err = fmt.Errorf("%w, and was denied %s", err, t.p.deps.Redactor.String(strings.Join(denied, ", ")))
	}
	return "", fmt.Errorf("the tool failed: %w\n%s%s", err, stdout.text.String(), stderr.String())
}

// sandboxSpec returns the tool's own sandbox. It takes no cache, dependency folder or git
// settings from the agent's, since the agent could put a program there.
func (t packTool) sandboxSpec(ctx context.Context, allowed pack.Capabilities) (sandbox.Spec, error) {
	toolchains, err := t.p.discover(ctx, t.terms)
	if err != nil {
		return sandbox.Spec{}, err
	}
	tools, err := toolchains.Provide(toolchain.Reader, toolchain.Caches{})
	if err != nil {
		return sandbox.Spec{}, err
	}
	root := t.terms.Root
	spec := confine(t.p.deps.Paths, packInside, tools)
	spec.Args = []string{"/bin/sh", "-c", t.Run}
	spec.Env = t.p.deps.Env.Only(allowed.Variables()...).
		With(spec.Env.Outside(root)...).
		With("LANDRAIL_ROLE=" + string(t.role))
	spec.Mounts = append(slices.Clip(spec.Mounts), sandbox.Mount{Source: t.loaded.folder.Dir, Target: packInside})
	if !allowed.Has(pack.ReadWorkspace) {
		spec.Hide = append(spec.Hide, root) // the user's own checkout may lie in a system folder
		return spec, nil
	}
	i := slices.IndexFunc(t.caller.Mounts, func(m sandbox.Mount) bool { return m.Target == root })
	if i < 0 {
		return sandbox.Spec{}, errors.New("this call has no workspace")
	}
	workspace := t.caller.Mounts[i]
	if !allowed.Has(pack.WriteWorkspace) || workspace.Access == sandbox.Throwaway { // as a reviewer's is
		workspace.Access = sandbox.ReadOnly
	}
	spec.Hide = append(spec.Hide, filepath.Join(root, ".git")) // the agent's is mounted on that folder
	spec.Mounts, spec.Env = append(spec.Mounts, workspace), spec.Env.With("LANDRAIL_WORKSPACE="+root)
	return spec, nil
}

// cappedText keeps the first maxToolOutput bytes, and tells when there are more.
type cappedText struct {
	text     strings.Builder
	overflow func()
}

func (c *cappedText) Write(data []byte) (int, error) {
	room := maxToolOutput - c.text.Len()
	c.text.Write(data[:min(room, len(data))])
	if len(data) > room {
		c.overflow()
	}
	return len(data), nil
}
