package step

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// rewroteNotice ends the output of a hook that changed files.
const rewroteNotice = "[landrail: the hook made the changes above, which are thrown away]"

// hookScript runs a hook, and shows what it rewrote, staged or not.
const hookScript = `staged=$(git write-tree) || exit 127
(%s); status=$?
git diff --quiet "$staged" -- || { git --no-pager diff "$staged" --; echo '` + rewroteNotice + `'; }
exit $status`

// A hookRunner runs a pre-commit hook of the user's as a check.
type hookRunner struct{ shellRunner }

func (r hookRunner) command(spec sandbox.Spec, out io.Writer) (sandbox.Spec, error) {
	spec, err := r.shellRunner.command(spec, out)
	spec.Args = shellIn(r.dir(spec), fmt.Sprintf(hookScript, r.config.Run))
	return spec, err
}

func (r hookRunner) diagnosable() (string, bool) { return r.config.Run, false }

// judge notes what the hook rewrote. Unless hooks are required, it also sets
// aside a failure that the change did not cause.
func (r hookRunner) judge(
	ctx context.Context,
	state run.State,
	checkout []sandbox.Mount,
	index int,
	result *check.Result,
) (moved bool, err error) {
	p := r.performer
	output, err := Excerpt(p.deps.Logs, result.Log, evidenceLimit, p.deps.Vault)
	if err != nil {
		return false, err
	}
	result.Rewrote = strings.Contains(output, rewroteNotice)
	if result.Status == check.Passed {
		return false, r.confirmPass(ctx, state.Terms, checkout, output, result)
	}
	if !result.Red() || r.config.Hooks == config.HooksRequired {
		return false, nil
	}
	result.Withheld, err = p.diagnose(ctx, state.Terms, checkout, r.config, *result, output)
	if err != nil {
		return false, err
	}
	switch {
	case result.Status == check.NotStarted:
		result.Unrun = "it needs a program that the sandbox lacks"
	case check.HasCause(result.Withheld), len(result.Denied) > 0:
		result.Unrun = "it needs something that the sandbox withholds"
	default:
		moved = true
		if fails, err := r.failsOnBase(ctx, state, index); err != nil || !fails {
			result.Withheld = nil
			return moved, err
		}
		result.Unrun = "it fails in the sandbox even with nothing staged"
	}
	result.Status = check.Skipped
	return moved, nil
}

// failsOnBase runs the hook with nothing staged, which moves the checkout to the base.
func (r hookRunner) failsOnBase(ctx context.Context, state run.State, index int) (bool, error) {
	p, terms := r.performer, state.Terms
	checkout, err := p.checkoutForChecks(ctx, state.Run, terms, terms.Base.Tree)
	if err != nil {
		return false, err
	}
	result, err := p.runLogged(ctx, state, checkout, toolchain.Candidate, r.config, fmt.Sprintf("-%02d-base", index+1))
	return result.Red(), err
}

// HookCheck makes a check of the pre-commit hook at path.
func HookCheck(root, path string, mode config.Hooks) config.Check {
	if target, err := filepath.EvalSymlinks(path); err == nil && proc.Within(root, target) {
		path = target
	}
	return config.Check{
		Name:  "pre-commit hook",
		Run:   shellescape.Quote("./" + hookInside(root, path)),
		Hook:  path,
		Hooks: mode,
	}
}

// ConfiguredHookCheck makes a check of a pre-commit hook that git's configuration names.
func ConfiguredHookCheck(name, command string, mode config.Hooks) config.Check {
	return config.Check{
		Name:  "pre-commit hook " + name,
		Run:   "sh -c " + shellescape.Quote(command),
		Hook:  "hook." + name + ".command",
		Hooks: mode,
	}
}

// hookInside is where a sandbox has a file of the hooks' folder, from the root.
func hookInside(root, path string) string {
	if name, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(name) {
		return name
	}
	return ".git/hooks/" + filepath.Base(path)
}

// withHook adds a hook that the tree lacks, and the helpers beside it. Of a
// folder outside the repository, only programs and scripts count as helpers.
func withHook(mounts []sandbox.Mount, terms run.Terms, hook string) []sandbox.Mount {
	if !filepath.IsAbs(hook) { // a configured one has no file
		return mounts
	}
	dir, rules := filepath.Dir(hook), exclude.New(terms.View.Rules)
	i := slices.IndexFunc(mounts, func(m sandbox.Mount) bool { return m.Target == terms.Root })
	if i >= 0 && shown(mounts[i:i+1], hook) {
		return mounts
	}
	entries, _ := os.ReadDir(dir) // a hook that is gone will not start, and the report says so
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || strings.HasSuffix(file, ".sample") {
			continue
		}
		program := info.Mode()&0o111 != 0 || strings.HasSuffix(file, ".sh")
		helper := entry.Type().IsRegular() && dir != terms.Root && (program || proc.Within(terms.Root, dir))
		if name := hookInside(terms.Root, file); (file == hook || helper) && !rules.Excludes(name, false) {
			mounts = mountFile(mounts, file, filepath.Join(terms.Root, name))
		}
	}
	return mounts
}
