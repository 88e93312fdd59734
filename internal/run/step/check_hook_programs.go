package step

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// maxLentPrograms bounds the mounts that one hook adds.
const maxLentPrograms = 100

// sandboxSpec adds the hook itself, and the user's own programs that it starts, read-only.
func (r hookRunner) sandboxSpec(
	ctx context.Context,
	terms run.Terms,
	checkout []sandbox.Mount,
	use toolchain.Use,
) (sandbox.Spec, error) {
	p, c := r.performer, r.config
	inside, outside := p.hookPrograms(terms, checkout, c)
	checkout = withHook(checkout, terms, c.Hook)
	for _, program := range inside {
		checkout = mountFile(checkout, program, program)
	}
	spec, err := p.sandboxSpec(ctx, terms, checkout, use)
	spec.Env = spec.Env.Without("CI") // many hooks do nothing when it is set
	for _, program := range outside {
		mounts, hide, failure := toolchain.Installation(p.deps.Env.Outside(terms.Root), program)
		if failure != nil { // a script that is given to an interpreter
			mounts = []sandbox.Mount{{Source: program}}
		}
		for _, mount := range mounts {
			// A folder above the checkout would show the files that the copy leaves out.
			target := targetOf(mount)
			if !proc.Within(target, terms.Root) && !proc.Within(terms.Root, target) &&
				!supplies(spec.Mounts, target) {
				spec.Mounts = append(spec.Mounts, mount)
			}
		}
		spec.Hide = append(spec.Hide, hide...)
	}
	return spec, err
}

// hookPrograms returns the programs that a hook needs and a sandbox may lack,
// inside the user's checkout and outside it. Only the user's own text may name
// one: a script of the tree is the agent's to edit, and is not read.
func (p *Performer) hookPrograms(
	terms run.Terms,
	checkout []sandbox.Mount,
	c config.Check,
) (inside, outside []string) {
	root, hooks := terms.Root, filepath.Dir(c.Hook)
	found := shellscript.FindPrograms(
		c.Run,
		shellscript.Site{
			Dir:  root,
			Home: p.deps.Paths.Home,
			Path: p.deps.Env.Get("PATH"),
			Read: func(path string) string {
				if filepath.IsAbs(hooks) && filepath.Dir(path) == filepath.Join(root, ".git/hooks") {
					path = filepath.Join(hooks, filepath.Base(path))
				} else if supplies(checkout, path) || terms.InPlace && proc.Within(root, path) && filepath.Dir(path) != hooks {
					return ""
				}
				return hookText([]sandbox.Mount{{Source: proc.Resolved(path), Target: path}}, path)
			},
		},
	)
	programs := slices.DeleteFunc(found.Sought, func(path string) bool { return !isProgram(path) })
	for _, dir := range filepath.SplitList(p.deps.Env.Get("PATH")) {
		dir = filepath.Clean(dir)
		if dir == root || !proc.Within(root, dir) {
			continue
		}
		entries, _ := os.ReadDir(dir) // it need not exist
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); entry.Type().IsRegular() && isProgram(path) {
				programs = append(programs, path)
			}
		}
	}
	rules, builtin := exclude.New(terms.View.Rules), exclude.New(nil)
	for _, path := range slices.Concat(found.Started, programs) {
		resolved := proc.Resolved(path)
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || len(inside)+len(outside) == maxLentPrograms {
			continue
		}
		if supplies(checkout, path) || slices.Contains(inside, path) || slices.Contains(outside, path) {
			continue
		}
		holds := func(dir string) bool { return proc.Within(dir, resolved) }
		if builtin.Excludes(resolved[1:], false) || slices.ContainsFunc(ownFolders(p.deps.Paths), holds) {
			continue
		}
		if name, _ := filepath.Rel(root, path); filepath.IsLocal(name) {
			if !rules.Excludes(name, false) && !strings.HasPrefix(name, ".git/") && resolved == path {
				inside = append(inside, path)
			}
		} else if !proc.Within(root, resolved) && !slices.Contains(filepath.SplitList(p.deps.Env.Get("PATH")), filepath.Dir(path)) &&
			!proc.Within("/usr", proc.Resolved(filepath.Dir(path))) {
			outside = append(outside, path) // the system's folders, and those on PATH, are shown already
		}
	}
	return inside, outside
}

// confirmPass takes back the pass of a hook that could not find its program.
func (r hookRunner) confirmPass(
	ctx context.Context,
	terms run.Terms,
	checkout []sandbox.Mount,
	output string,
	result *check.Result,
) error {
	p, c := r.performer, r.config
	// What follows a diff's first line is the content of files.
	output, _, _ = strings.Cut(strings.TrimPrefix(output, "$ "+c.Run+"\n"), "diff --git ")
	line := shellscript.LostProgramLine(output)
	why := "it said: " + strings.ToValidUTF8(line[:min(len(line), 200)], "")
	if line == "" {
		lost, err := r.lostPrograms(ctx, terms, checkout)
		if err != nil || len(lost) == 0 {
			return err
		}
		why = "it did not find " + p.deps.Redactor.String(strings.Join(lost, " or "))
	}
	result.Status, result.Unrun = check.Skipped, "it needs a program that the sandbox lacks; "+why
	if c.Hooks == config.HooksRequired {
		result.Status = check.NotStarted
	}
	return nil
}

// lostPrograms returns the programs that a hook looks for in the sandbox, and skips silently if they are missing.
func (r hookRunner) lostPrograms(ctx context.Context, terms run.Terms, checkout []sandbox.Mount) ([]string, error) {
	p, c := r.performer, r.config
	spec, err := r.sandboxSpec(ctx, terms, checkout, toolchain.Candidate)
	if err != nil {
		return nil, err
	}
	site := shellscript.Site{Dir: terms.Root, Home: spec.Env.Get("HOME"), Path: spec.Env.Get("PATH")}
	site.Read = func(path string) string { return hookText(spec.Mounts, path) }
	sought := shellscript.FindPrograms(c.Run, site).Sought
	if len(sought) == 0 {
		return nil, nil
	}
	var present strings.Builder
	spec.Args = []string{"/bin/sh", "-c", `while IFS= read -r path; do [ ! -e "$path" ] || printf '%s\n' "$path"; done`}
	spec.Stdin, spec.Stdout = strings.NewReader(strings.Join(sought, "\n")+"\n"), &present
	if _, err := p.deps.Sandbox.Run(ctx, spec); err != nil {
		return nil, err
	}
	there := strings.Split(present.String(), "\n")
	site.Exists = func(path string) (exists, known bool) {
		return slices.Contains(there, path), slices.Contains(sought, path)
	}
	return shellscript.FindPrograms(c.Run, site).Lost, nil
}

// hookText returns the script that the mounts show at path, or "". Installed
// packages and version managers are programs, and not part of a hook.
func hookText(mounts []sandbox.Mount, path string) string {
	for part := range strings.SplitSeq(path, "/") {
		if slices.Contains([]string{"node_modules", ".venv", "venv", "shims", "libexec", ".nvm"}, part) {
			return ""
		}
	}
	var source, target string
	for _, mount := range mounts {
		if at := targetOf(mount); proc.Within(at, path) && len(at) >= len(target) {
			source, target = mount.Source, at
		}
	}
	if source == "" || proc.Within("/usr", source) {
		return ""
	}
	// A symlink of the agent's must not lead out of the mount.
	dir, name := source, strings.TrimPrefix(path[len(target):], "/")
	if name == "" {
		dir, name = filepath.Split(proc.Resolved(source))
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := root.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, evidenceLimit))
	if bytes.IndexByte(text, 0) >= 0 {
		return ""
	}
	return string(text)
}

func targetOf(mount sandbox.Mount) string { return cmp.Or(mount.Target, mount.Source) }

// supplies reports whether one of the mounts supplies path. Unlike shown, it accepts a mount without a Target.
func supplies(mounts []sandbox.Mount, path string) bool {
	return slices.ContainsFunc(mounts, func(mount sandbox.Mount) bool {
		return shown([]sandbox.Mount{{Source: mount.Source, Target: targetOf(mount)}}, path)
	})
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
