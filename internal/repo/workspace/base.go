package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
)

// Resolve returns the base that ref names; "" is the current HEAD. It writes nothing.
func (r *Repo) Resolve(ctx context.Context, ref string) (repo.Base, error) {
	base, count, err := r.ResolveUncounted(ctx, ref)
	if err == nil {
		base.Uncommitted, err = count()
	}
	return base, err
}

// ResolveUncounted is Resolve, but leaves Base.Uncommitted to count, which takes as long as git status
// does. The counting has begun. Unless there is an error, the caller must call count.
func (r *Repo) ResolveUncounted(
	ctx context.Context,
	ref string,
) (base repo.Base, count func() (int, error), err error) {
	var resolving, counting errgroup.Group
	resolving.Go(func() (err error) {
		base, err = r.resolve(ctx, cmp.Or(ref, "HEAD"))
		return err
	})
	files := 0
	conversion, filters, settingsErr := r.settings(ctx)
	if settingsErr == nil {
		counting.Go(func() error { return r.status(ctx, filters, func(string) { files++ }) })
	}
	if err := cmp.Or(resolving.Wait(), settingsErr); err != nil {
		_ = counting.Wait() // the first error says more
		return repo.Base{}, nil, err
	}
	base.Conversion = conversion
	return base, func() (int, error) {
		err := counting.Wait()
		return files, err
	}, nil
}

func (r *Repo) resolve(ctx context.Context, ref string) (repo.Base, error) {
	user := r.user.Env("GIT_NO_REPLACE_OBJECTS=1")
	verify := func(args ...string) (string, error) {
		return user.Line(ctx, append([]string{"rev-parse", "--verify", "--quiet"}, args...)...)
	}
	var base repo.Base
	// The suffixes go on the id, since :/text would take them for part of the text.
	id, err := verify("--end-of-options", ref)
	if err == nil {
		var both string
		both, err = user.Line(ctx, "rev-parse", id+"^{commit}", id+"^{tree}", "--")
		base.Commit, both, _ = strings.Cut(both, "\n")
		base.Tree, _, _ = strings.Cut(both, "\n")
	}
	switch {
	case proc.ExitCode(err) > 0 && ref == "HEAD":
		return repo.Base{}, fault.New(fault.InvalidInput, "%s has no commit to start from", r.root).
			Then("landrail run --init-repo GOAL")
	case proc.ExitCode(err) > 0, strings.HasPrefix(id, "^"):
		return repo.Base{}, fault.New(fault.InvalidInput, "%q names no commit of this repository", ref).
			Then("git branch --all")
	case err != nil:
		return repo.Base{}, err
	}
	name, err := verify("--symbolic-full-name", "--end-of-options", ref)
	if err != nil {
		return repo.Base{}, err
	}
	if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
		base.Branch = branch
	}
	return base, nil
}

// uncommitted visits each changed or untracked path of the user's checkout.
func (r *Repo) uncommitted(ctx context.Context, visit func(path string)) error {
	_, filters, err := r.settings(ctx)
	if err != nil {
		return err
	}
	return r.status(ctx, filters, visit)
}

// status asks git status with the keys of every filter switched off, since a filter is a
// program, and LFS's writes in .git.
func (r *Repo) status(ctx context.Context, keys []string, visit func(path string)) error {
	// A partial clone must not fetch either, which would start the user's ssh command in the checkout.
	status := r.user.Env("GIT_ALLOW_PROTOCOL=", fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(keys)))
	for i, key := range keys {
		status = status.Env(fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	return status.Each(ctx, func(line string) { visit(line[len("XY "):]) },
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
}

// userIgnores returns the text of core.excludesFile and then of info/exclude,
// which outranks it.
func (r *Repo) userIgnores(ctx context.Context) (string, error) {
	standard := filepath.Join(
		cmp.Or(r.host.Get("XDG_CONFIG_HOME"), filepath.Join(r.host.Get("HOME"), ".config")),
		"git",
		"ignore",
	)
	global, err := r.user.Line(ctx, "config", "--type=path", "--default", standard, "--get", "core.excludesFile")
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(global) {
		global = filepath.Join(r.root, global)
	}
	var text strings.Builder
	for _, file := range []string{global, filepath.Join(r.common, "info", "exclude")} {
		data, err := os.ReadFile(file)
		// Git too goes on without a file that is absent or closed to it.
		if err != nil && !absent(err) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EISDIR) {
			return "", err
		}
		text.WriteString(strings.TrimPrefix(string(data), "\uFEFF") + "\n")
	}
	return text.String(), nil
}
