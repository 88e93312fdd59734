package step

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/gittrace"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// exitGitFatal is the status with which git dies.
const exitGitFatal = 128

// A checkFunc runs a check as runCheck does.
type checkFunc func(
	context.Context, run.Access, sandbox.Spec, config.Check, checkRunner, io.Writer,
) (check.Result, error)

// watchingGit keeps a shell check from passing because git told it of no changes.
//
// A check finds the change staged, as in the user's shell before a commit. No state of a repository shows a
// change both to `git diff HEAD` and to `git diff main...HEAD`. So a check that turns out to compare commits
// is run again with the change committed, and one that lists unstaged files with the change unstaged.
func (p *Performer) watchingGit(runCheck checkFunc) checkFunc {
	return func(
		ctx context.Context,
		access run.Access,
		spec sandbox.Spec,
		c config.Check,
		runner checkRunner,
		log io.Writer,
	) (check.Result, error) {
		if c.Kind() != config.ShellCheck {
			return runCheck(ctx, access, spec, c, runner, log)
		}
		attempt := func(
			spec sandbox.Spec,
			runner checkRunner,
			log io.Writer,
		) (result check.Result, usage gittrace.Usage, err error) {
			usage, err = p.traceGit(spec, func(traced sandbox.Spec) (err error) {
				result, err = runCheck(ctx, access, traced, c, runner, log)
				return err
			})
			if result.UsedGit = usage.Any; err == nil {
				err = p.requireRevisions(ctx, usage, &result, log)
			}
			return result, usage, err
		}
		staged, usage, err := attempt(spec, runner, log)
		if err == nil && staged.Status == check.Passed && usage.MissedStaged() && p.slot.HasChanges(spec.Mounts) {
			rerun := func(script string, log io.Writer) (check.Result, gittrace.Usage, error) {
				own := spec
				own.Inspect = nil // the script's writes are not the check's
				return attempt(own, preparedRunner{checkRunner: runner, script: script}, log)
			}
			if staged, err = p.checkUnstaged(staged, usage.Unstaged, rerun, log); staged.Status != check.Passed {
				return staged, err
			}
		}
		// A failure says nothing about the change only if the check could not have seen it through git.
		stands := staged.Status != check.Passed && (staged.Status != check.Failed || usage.Uncommitted)
		if err != nil || usage.Committed == "" || stands {
			return staged, err
		}
		if spec.Mounts, err = p.slot.Committed(ctx, spec.Mounts); err != nil || spec.Mounts == nil {
			return staged, err
		}
		err = p.logRemark(log, "landrail runs the check again with the change committed, because `"+
			usage.Committed+"` sees only commits")
		if err != nil {
			return staged, err
		}
		committed, _, err := attempt(spec, runner, log)
		committed.Took += staged.Took
		return committed, err
	}
}

// requireRevisions takes back a pass if git failed for a revision that only the sandbox lacks.
func (p *Performer) requireRevisions(
	ctx context.Context,
	usage gittrace.Usage,
	result *check.Result,
	log io.Writer,
) error {
	revision, err := p.slot.LeftOut(ctx, usage.Unknown)
	if err != nil || revision == "" {
		return err
	}
	if result.Status == check.Passed {
		result.Status, result.Exit = check.Failed, exitGitFatal
	}
	result.Withheld = append(result.Withheld,
		check.Hint{Kind: check.MissingRevision, Subject: p.deps.Redactor.String(revision), Cause: true})
	return p.logRemark(log, "landrail counts the check as failed, because git in the sandbox does not have "+revision+
		". Compare with a tag, a remote-tracking branch such as origin/main, or the default branch")
}

// logRemark adds a line of landrail's own to a check's log. The text may quote the check.
func (p *Performer) logRemark(log io.Writer, text string) error {
	redacted := p.deps.Redactor.Writer(log)
	out := safetext.Writer(redacted)
	_, err := io.WriteString(out, "\n["+text+"]\n")
	return errors.Join(err, out.Close(), redacted.Close())
}

// traceGit calls work with a sandbox in which git records its commands, and says how they used the checkout.
// The setting is in git's global configuration, since tools such as tox and turbo clear the environment.
func (p *Performer) traceGit(spec sandbox.Spec, work func(sandbox.Spec) error) (usage gittrace.Usage, err error) {
	i := slices.IndexFunc(spec.Mounts, toolchain.IsGitConfig)
	if i < 0 {
		return usage, errors.New("the check's sandbox has no configuration for git")
	}
	settings, err := os.ReadFile(filepath.Join(spec.Mounts[i].Source, "config"))
	if err != nil {
		return usage, err
	}
	scratch, err := privatefs.NewScratch(Scratch(p.deps.Paths), "git-")
	if err != nil {
		return usage, err
	}
	defer func() { err = errors.Join(err, scratch.Remove()) }()
	dir := filepath.Join(scratch.Dir, "git")
	target := spec.Mounts[i].Target
	inside := target
	if sandbox.Unmounted(p.deps.Sandbox) {
		inside = dir
	}
	settings = append(settings, gittrace.Config(filepath.Join(inside, "trace"))...)
	if err := errors.Join(
		os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "config"), settings, 0o600),
	); err != nil {
		return usage, err
	}
	spec.Mounts = slices.Clone(spec.Mounts)
	spec.Mounts[i] = sandbox.Mount{Source: dir, Target: target, Access: sandbox.Writable}
	if err := work(spec); err != nil {
		return usage, err
	}

	// The check could have put a link or a pipe there. If there is no file, it ran no git.
	trace, missing := os.OpenFile(filepath.Join(dir, "trace"), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if missing != nil {
		return usage, nil
	}
	defer trace.Close()
	root := sandbox.Locate(p.deps.Sandbox, spec, p.deps.Repo.Root())
	resolved, _ := filepath.EvalSymlinks(root) // git names the real path
	return gittrace.Read(trace, p.slot.Branch(), root, cmp.Or(resolved, root)), nil
}
