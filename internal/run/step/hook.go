package step

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/exclude"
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
			mounts = lend(mounts, file, filepath.Join(terms.Root, name))
		}
	}
	return mounts
}

// judgeHook notes what a hook rewrote. Unless hooks are required, it also sets
// aside a failure that is not the change's doing. It may move the checkout.
func (p *Performer) judgeHook(
	ctx context.Context,
	state run.State,
	checkout []sandbox.Mount,
	i int,
	result run.CheckResult,
) (run.CheckResult, error) {
	terms, check := state.Terms, state.Terms.Checks[i]
	output, err := Excerpt(p.Logs, result.Log, evidenceLimit, p.Vault)
	if err != nil {
		return result, err
	}
	result.Rewrote = strings.Contains(output, rewroteNotice)
	if result.Result == run.Passed {
		return p.judgePassedHook(ctx, terms, checkout, check, result, output)
	}
	if !result.Result.Red() || check.Hooks == config.HooksRequired {
		return result, nil
	}
	result.Withheld, err = p.diagnose(ctx, terms, checkout, check, result, output)
	if err != nil {
		return result, err
	}
	switch {
	case result.Result == run.NotStarted:
		result.Unrun = "it needs a program that the sandbox lacks"
	case diagnose.Caused(result.Withheld), len(result.Denied) > 0:
		result.Unrun = "it needs something that the sandbox withholds"
	default:
		if checkout, err = p.checkoutForChecks(
			ctx,
			state.Run,
			terms,
			terms.Base.Tree,
			toolchain.Candidate,
		); err != nil {
			return result, err
		}
		onBase, err := p.runLogged(ctx, state, checkout, toolchain.Candidate, check, fmt.Sprintf("-%02d-base", i+1))
		if err != nil || !onBase.Result.Red() {
			result.Withheld = nil
			return result, err
		}
		result.Unrun = "it fails in the sandbox even with nothing staged"
	}
	result.Result = run.Skipped
	return result, nil
}
