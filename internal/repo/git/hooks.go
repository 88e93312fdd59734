package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/proc"
)

// HookKeys matches the settings that ConfiguredHooks reads, and core.hooksPath.
const HookKeys = `^(hook\.|core\.hookspath$)`

// events are those of githooks(5) that git's own commands fire in the repository where they run.
var events = []string{
	"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg",
	"commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "reference-transaction",
	"pre-auto-gc", "post-rewrite", "post-index-change",
}

// eventsOff switches off the hooks that are named in configuration, which core.hooksPath does not affect.
func eventsOff() (pairs []string) {
	for _, event := range events {
		pairs = append(pairs, "hook."+event+".enabled=false")
	}
	return pairs
}

// A Hook is one that is named in configuration.
type Hook struct{ Name, Command string }

// ConfiguredHooks returns the hooks that git would run for an event, in its order.
func ConfiguredHooks(settings []Setting, event string) (hooks []Hook) {
	var names []string
	commands, disabled := map[string]string{}, map[string]bool{}
	for _, setting := range settings {
		section, name, key := setting.Split()
		switch {
		case section != "hook":
		case key == "command":
			commands[name] = setting.Value
		case key == "enabled":
			disabled[name] = setting.IsFalse()
		case key == "event" && (setting.Value == "" || setting.Value == event):
			names = slices.DeleteFunc(names, func(other string) bool { return other == name })
			if setting.Value != "" { // an empty value clears the list
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		if commands[name] != "" && !disabled[name] && !disabled[event] {
			hooks = append(hooks, Hook{Name: name, Command: commands[name]})
		}
	}
	return hooks
}

// withoutNamedHooks switches hooks off one by one for git 2.54, which has
// configured hooks but no switch for a whole event.
func (r Runner) withoutNamedHooks(ctx context.Context, command string) (Runner, error) {
	if !r.user || command == "rev-parse" { // that fires none, and need not wait for the version
		return r, nil
	}
	if found, err := versionOf(ctx, r.env); err != nil || found.major != 2 || found.minor != 54 {
		return r, err
	}
	settings, err := r.Settings(ctx, `^hook\..*\.event$`)
	for _, setting := range settings {
		_, name, _ := setting.Split()
		r = r.Set("hook."+name+".enabled", "false")
	}
	return r, err
}

// WithoutHooks returns env for a program that may run git itself, such as gh.
func WithoutHooks(env proc.Env) proc.Env {
	parameters := env.Get("GIT_CONFIG_PARAMETERS") + " '" + strings.Join(slices.Concat(inert, eventsOff()), "' '") + "'"
	return env.With("GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(parameters))
}

// PushArgs returns the start of the arguments for a push to url that sends only
// the refs named after them. Git does not pass our settings to a remote on this
// machine, so the user's global hooks are switched off there too. The remote's
// own hooks are its rules, and stay.
func (r Runner) PushArgs(ctx context.Context, url string) ([]string, error) {
	args := []string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"}
	gitDir := r.localRemote(url)
	if gitDir == "" {
		return args, nil
	}
	settings, err := r.Env("GIT_DIR="+gitDir).Settings(ctx, HookKeys)
	off := map[string]bool{}
	var pairs []string
	for _, setting := range settings {
		pair := "core.hooksPath=hooks" // the remote's own folder
		if section, name, key := setting.Split(); section == "hook" && key == "event" {
			pair = "hook." + name + ".enabled=false"
		} else if section == "hook" {
			continue
		}
		pairs, off[pair] = append(pairs, pair), setting.Scope != "local" && setting.Scope != "worktree"
	}
	receiver := []string{"git"}
	for _, pair := range pairs {
		if off[pair] {
			receiver = append(receiver, "-c", pair)
		}
	}
	if len(receiver) > 1 {
		args = append(args, "--receive-pack="+shellescape.QuoteCommand(append(receiver, "receive-pack")))
	}
	return args, err
}

// localRemote returns the git folder that url names on this machine, or "".
func (r Runner) localRemote(url string) string {
	path := strings.TrimPrefix(url, "file://")
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.dir, path)
	}
	for _, suffix := range []string{"/.git", "", ".git/.git", ".git"} {
		if _, err := os.Stat(path + suffix); err == nil && url != "" {
			return path + suffix
		}
	}
	return ""
}
