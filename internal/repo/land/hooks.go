package land

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/repo/git"
)

// The events at which git itself would run hooks for a commit, and for a push.
var (
	CommitEvents = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}
	PushEvents   = []string{"pre-push"}
)

// A Hook is a program that git would run, and this package does not.
type Hook struct {
	Event string
	// Path is the file of a hook in the hooks' folder.
	Path string
	// Name and Command are those of a hook in git's configuration.
	Name, Command string
}

// String is the event, with the name of a configured hook.
func (h Hook) String() string {
	if h.Path != "" {
		return h.Event
	}
	return h.Event + " (" + h.Name + ")"
}

// Hooks returns the hooks of these events, in the order in which git would run them.
func (r *Repo) Hooks(ctx context.Context, events ...string) (hooks []Hook, err error) {
	settings, err := r.git(r.root).Settings(ctx, git.HookKeys)
	if err != nil {
		return nil, failed(err, "find the hooks")
	}
	dir, err := r.hooksDir(ctx, settings)
	if err != nil {
		return nil, failed(err, "find the hooks")
	}
	for _, event := range events {
		for _, hook := range git.ConfiguredHooks(settings, event) {
			hooks = append(hooks, Hook{Event: event, Name: hook.Name, Command: hook.Command})
		}
		if path := filepath.Join(dir, event); executable(path) {
			hooks = append(hooks, Hook{Event: event, Path: path})
		}
	}
	return hooks, nil
}

func (r *Repo) hooksDir(ctx context.Context, settings []git.Setting) (string, error) {
	if !slices.ContainsFunc(settings, func(s git.Setting) bool { return s.Key == "core.hookspath" }) {
		common, err := r.commonDir(ctx)
		return filepath.Join(common, "hooks"), err
	}
	dir, err := r.git(r.root).PathSetting(ctx, "core.hooksPath")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.root, dir)
	}
	return dir, err
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
