package step

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	// evidenceLimit is how much of a failure's output, and of each script, is read, in bytes.
	evidenceLimit = 64 << 10
	maxHints      = 12
	maxScripts    = 8
)

// buildOutputs are ignored folders that a check usually makes itself. The user's
// stale copy could make a broken build pass, so its absence is never the cause, and no setting is advised.
var buildOutputs = []string{
	"build",
	"dist",
	"out",
	"target",
	"bin",
	"obj",
	"coverage",
	"tmp",
	"__pycache__",
	".cache",
	".next",
}

// A diagnosis looks for what the sandbox withheld from one failed command.
type diagnosis struct {
	*Performer
	terms    run.Terms
	checkout []sandbox.Mount
	dir      string // the command's working folder
	command  string
	result   check.Result
}

// diagnose explains a red check from its log.
func (p *Performer) diagnose(
	ctx context.Context,
	terms run.Terms,
	checkout []sandbox.Mount,
	c config.Check,
	result check.Result,
	output string,
) ([]check.Hint, error) {
	terms.Access = terms.Access.For(c)
	command, _ := p.runnerFor(c).diagnosable()
	d := diagnosis{
		Performer: p,
		terms:     terms,
		checkout:  checkout,
		dir:       filepath.Join(terms.Root, c.Dir),
		command:   command,
		result:    result,
	}
	return d.hints(ctx, strings.TrimPrefix(output, "$ "+c.Run+"\n"))
}

func (d diagnosis) hints(ctx context.Context, output string) ([]check.Hint, error) {
	spec, err := d.sandboxSpec(ctx, d.terms, d.checkout, toolchain.Candidate)
	if err != nil {
		return nil, err
	}
	access := d.terms.Access
	failure := diagnose.Failure{Source: d.source(), Output: output}
	clues, err := d.files(ctx, spec, failure)
	if err != nil {
		return nil, err
	}
	clues = slices.Concat(clues, d.programs(failure), diagnose.Hosts(d.result.Denied),
		failure.Services(diagnose.Listening, slices.Concat(access.Services, access.Network.Checks)),
		failure.Variables(d.deps.Env.Without(access.Env...), spec.Env))
	// Something that the check only mentions is reported only beside a cause, or if the check printed
	// nothing.
	if strings.TrimSpace(output) != "" && !slices.ContainsFunc(clues, fatal) {
		clues = slices.DeleteFunc(clues, func(c diagnose.Clue) bool { return c.Weight == diagnose.Named })
	}
	clues = slices.DeleteFunc(
		clues,
		func(c diagnose.Clue) bool { return d.deps.Redactor.String(c.Subject) != c.Subject },
	)
	slices.SortStableFunc(clues, func(a, b diagnose.Clue) int { return cmp.Compare(b.Weight, a.Weight) })
	return diagnose.Advise(clues[:min(len(clues), maxHints)], granted(d.terms)), nil
}

// granted is what the settings behind the terms list already.
func granted(terms run.Terms) diagnose.Granted {
	return diagnose.Granted{
		check.MissingHost:     terms.Access.Network.Checks,
		check.MissingService:  terms.Access.Services,
		check.MissingVariable: terms.Access.Env,
		check.MissingBuild:    terms.Setup,
		check.OutsidePath:     terms.Access.Read,
		check.IgnoredFolder:   terms.View.Dependencies,
		check.IgnoredFile:     terms.View.ChecksRead,
	}
}

func fatal(c diagnose.Clue) bool { return c.Weight == diagnose.Fatal }

// source is the command with the shell scripts that it names, as the sandbox has them.
func (d diagnosis) source() string {
	texts := []string{d.command}
	i := slices.IndexFunc(d.checkout, func(m sandbox.Mount) bool { return m.Target == d.terms.Root })
	if i < 0 {
		return d.command
	}
	root, err := os.OpenRoot(d.checkout[i].Source)
	if err != nil {
		return d.command
	}
	defer root.Close()
	for _, word := range (diagnose.Failure{Source: d.command}).Paths() {
		name, _ := filepath.Rel(d.terms.Root, filepath.Join(d.dir, word.Text))
		if info, err := root.Stat(name); err != nil || info.Size() > evidenceLimit || len(texts) > maxScripts {
			continue
		}
		if text, _ := root.ReadFile(name); strings.HasSuffix(name, ".sh") || bytes.HasPrefix(text, []byte("#!")) {
			texts = append(texts, string(text))
		}
	}
	return strings.Join(texts, "\n")
}

// files finds the paths of a failure that the host has and the sandbox has not.
func (d diagnosis) files(
	ctx context.Context,
	spec sandbox.Spec,
	failure diagnose.Failure,
) (clues []diagnose.Clue, err error) {
	var paths []string
	weights := map[string]diagnose.Weight{}
	imported := map[string]bool{}
	for _, word := range failure.SettingsModules() {
		imported[d.onHost(word.Text)] = true
	}
	for _, word := range slices.Concat(failure.Paths(), failure.SettingsModules()) {
		if path := d.onHost(word.Text); path != "" && !slices.Contains(paths, path) {
			paths, weights[path] = append(paths, path), word.Weight
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	var absent strings.Builder
	const listAbsent = `for path; do [ -e "$path" ] || printf '%s\n' "$path"; done`
	spec.Args = append([]string{"/bin/sh", "-c", listAbsent, "sh"}, paths...)
	spec.Stdout = &absent
	if _, err := d.deps.Sandbox.Run(ctx, spec); err != nil {
		return nil, err
	}
	for path := range strings.Lines(absent.String()) {
		path = strings.TrimSuffix(path, "\n")
		clue, found := d.classify(ctx, path, weights[path])
		if imported[path] && clue.Kind == check.IgnoredFile { // a runner prints its summary after such an error
			clue.Weight = diagnose.Fatal
		}
		if found && len(clues) < maxHints &&
			!slices.ContainsFunc(clues, func(c diagnose.Clue) bool { return c.Subject == clue.Subject }) {
			clues = append(clues, clue)
		}
	}
	return clues, nil
}

// onHost returns the file or folder that a word names on this machine, or "".
func (d diagnosis) onHost(word string) string {
	// A test may run in a folder of its own, and climb from there to the root.
	fromRoot := filepath.Join(d.terms.Root, filepath.Clean("/"+word))
	candidates := []string{filepath.Join(d.dir, word), fromRoot}
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		candidates = []string{filepath.Join(d.deps.Paths.Home, rest)}
	} else if filepath.IsAbs(word) {
		candidates = []string{filepath.Clean(word)}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			return path
		}
	}
	return ""
}

// classify says why the sandbox lacks path. It reports false for what no setting should provide.
func (d diagnosis) classify(ctx context.Context, path string, weight diagnose.Weight) (diagnose.Clue, bool) {
	name, _ := filepath.Rel(d.terms.Root, path)
	if !filepath.IsLocal(name) {
		return diagnose.Clue{Kind: check.OutsidePath, Subject: path, Value: path, Weight: weight}, d.mayRead(path)
	}
	info, err := os.Lstat(path)
	if err != nil || slices.Contains(strings.Split(name, "/"), ".git") {
		return diagnose.Clue{}, false
	}
	if target := proc.Resolved(path); !proc.Within(proc.Resolved(d.terms.Root), target) && d.behindSymlink(name) {
		return diagnose.Clue{Kind: check.OutsidePath, Subject: target, Value: target, Weight: weight}, d.mayRead(target)
	}
	clue := diagnose.Clue{Subject: name, Value: name, Weight: weight}
	ignored := d.deps.Repo.Ignored(ctx, name)
	switch {
	case exclude.New(d.terms.View.Rules).Excludes(name, info.IsDir()):
		clue.Kind = check.ExcludedFile
	case ignored == "":
		clue.Kind = check.UncommittedFile
		clue.Value = ""
		clue.Weight = min(weight, diagnose.Missed)
	case ignored == name && !info.IsDir():
		clue.Kind = check.IgnoredFile
	default:
		clue.Kind = check.IgnoredFolder
		clue.Subject = ignored
		clue.Value = ignored
		if slices.Contains(buildOutputs, filepath.Base(ignored)) {
			clue.Value, clue.Weight = "", min(weight, diagnose.Missed)
		}
	}
	if _, err := os.Readlink(filepath.Join(d.terms.Root, clue.Subject)); err == nil {
		clue.Value = "" // no setting follows a symlink
	}
	return clue, true
}

// behindSymlink reports whether the way to a file of the repository has a symlink that the sandbox has too.
func (d diagnosis) behindSymlink(name string) bool {
	i := slices.IndexFunc(d.checkout, func(m sandbox.Mount) bool { return m.Target == d.terms.Root })
	for ; i >= 0 && name != "."; name = filepath.Dir(name) {
		if _, err := os.Readlink(filepath.Join(d.checkout[i].Source, name)); err == nil {
			return true
		}
	}
	return false
}

// mayRead reports whether `read` is good advice for a path outside the repository.
func (d diagnosis) mayRead(path string) bool {
	within := func(dir string) bool { return proc.Within(dir, path) }
	return !proc.Within(path, d.deps.Paths.Home) && !proc.Within(path, d.terms.Root) &&
		!slices.ContainsFunc(append(ownFolders(d.deps.Paths), "/proc", "/sys", "/dev", "/run"), within) &&
		!exclude.New(nil).Excludes(path[1:], false) && !exclude.New(nil).Guards(path[1:])
}

func (d diagnosis) programs(failure diagnose.Failure) (clues []diagnose.Clue) {
	for _, word := range failure.Programs() {
		clue := diagnose.Clue{Kind: check.MissingTool, Subject: word.Text, Weight: min(word.Weight, diagnose.Missed)}
		path, err := d.deps.Env.Outside(d.terms.Root).LookPath(word.Text)
		if err == nil && d.result.Status == check.NotStarted && d.mayRead(path) {
			clue.Value = path
		}
		// Tests, too, say that things are not found.
		if d.result.Status == check.NotStarted && !strings.Contains(failure.Output, "/"+word.Text+":") {
			clues = append(clues, clue)
		}
	}
	return clues
}
