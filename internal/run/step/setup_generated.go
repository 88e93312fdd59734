package step

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// refuseStale fails a candidate whose committed copy of a generated file is out of date. The checks
// would see that copy, and it is what would land. A file that set-up rewrites on the base too proves nothing.
func (in installer) refuseStale(
	ctx context.Context, setup workspace.Setup, current stageRun, log io.Writer,
) (*setupFailure, error) {
	// The checks reuse a set-up that passed for the implementer's tool, so that is judged too.
	judged := []run.StepKind{run.Check, run.Rebase, run.Implement}
	if step := in.state.Pending; !current.agentCode || step == nil || !slices.Contains(judged, step.Kind) {
		return nil, nil
	}
	var err error
	read := in.reader(ctx, current.tree, &err)
	stale := slices.DeleteFunc(slices.Clone(setup.Discarded), func(name string) bool {
		if toolchain.IsManifest(name) || slices.Contains(current.base.Discarded, name) {
			return true
		}
		_, tracked := read(name)
		return !tracked
	})
	if err != nil || len(stale) == 0 {
		return nil, err
	}
	fmt.Fprintf(log, "[set-up generates a different %s from this change; run it, and keep what it writes]\n",
		in.deps.Redactor.String(run.SomePaths(stale)))
	command := current.commands[len(current.commands)-1]
	return &setupFailure{result: check.Result{Command: command, Status: check.Failed, Exit: 1}}, nil
}

// afterInstallScript runs the project's postinstall script on tree, where the terms have no set-up. Such a
// script often generates code into node_modules, and the user's own copy of that was made from another tree.
// A script that cannot run on the base in the sandbox is left out.
func (in installer) afterInstallScript(ctx context.Context, tree string) (none workspace.Setup, err error) {
	terms := in.state.Terms
	if !slices.Contains(terms.View.Dependencies, "node_modules") {
		return none, nil
	}
	var manifest struct{ Scripts struct{ Postinstall string } }
	text, _ := in.reader(ctx, terms.Base.Tree, &err)("package.json")
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &manifest) // A broken file has no scripts.
	if err != nil || manifest.Scripts.Postinstall == "" {
		return none, err
	}
	if err := in.acquire(ctx, in.state.Run, terms); err != nil {
		return none, err
	}
	script := stage{commands: []string{"npm run postinstall"}}
	base, err := in.onBase(ctx, script)
	if _, failed := errors.AsType[*setupFailure](err); failed {
		return none, nil
	} else if err != nil {
		return none, err
	}
	return in.onTree(ctx, script, base, tree)
}
