package land

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// The directions of a filter, as git's configuration names them.
const (
	clean  = "clean"
	smudge = "smudge"
)

// drivers holds the user's filters: for each name, its settings by key.
type drivers map[string]map[string]string

// UserPath gives the PATH of the user's own shell. Filters find programs in its
// folders inside the checkout too, such as .venv/bin, if git tracks nothing there.
func (r *Repo) UserPath(path string) { r.userPath = path }

func (r *Repo) readDrivers(ctx context.Context, dir string) (drivers, error) {
	settings, err := r.git(dir).Settings(ctx, `^filter\..*\.(clean|smudge|process|required)$`)
	found := drivers{}
	for _, setting := range settings {
		_, name, key := setting.Split()
		if found[name] == nil {
			found[name] = map[string]string{}
		}
		found[name][key] = setting.Value
	}
	return found, err
}

// driversOf reads the filters of the checkout at dir, once in a transaction.
func (t *transaction) driversOf(ctx context.Context, dir string) (found drivers, err error) {
	found = t.drivers[dir]
	if found == nil {
		if found, err = t.readDrivers(ctx, dir); err == nil {
			t.drivers[dir] = found
		}
	}
	return found, err
}

// key returns the setting that runs a filter in one direction.
func (d drivers) key(name, direction string) string {
	if _, ok := d[name]["process"]; ok {
		return "process"
	}
	return direction
}

// command returns what a filter runs in one direction, or "".
func (d drivers) command(name, direction string) string { return d[name][d.key(name, direction)] }

// only switches off every filter but the named ones.
func (d drivers) only(in git.Runner, names ...string) git.Runner {
	for name, settings := range d {
		if !slices.Contains(names, name) {
			for key := range settings {
				in = in.Set("filter."+name+"."+key, "")
			}
		}
	}
	return in
}

// unfiltered returns a draft git that runs no filter.
func (t *transaction) unfiltered(ctx context.Context, dir string) (git.Runner, error) {
	found, err := t.driversOf(ctx, dir)
	return found.only(t.draft(dir)), err
}

// standardFilters names the filters whose clean side cannot run a file of the checkout.
func (t *transaction) standardFilters(ctx context.Context, dir string) (names []string) {
	for name := range t.drivers[dir] {
		if t.mayUseCheckout(t.drivers[dir].command(name, clean), dir) {
			continue
		}
		if name == "lfs" {
			if extensions, err := t.commandsOf(ctx, dir, lfsKeys); err != nil || len(extensions) > 0 {
				continue
			}
		}
		names = append(names, name)
	}
	return names
}

// A filtering runs some of the user's filters in one direction.
type filtering struct {
	git.Runner
	lost map[string][]string // by filter: the missing programs that it would silently skip
}

// filtering returns a draft git that runs only the named filters, in a place where they cannot run
// an agent's file.
func (t *transaction) filtering(ctx context.Context, dir, direction string, names ...string) (filtering, error) {
	found, err := t.driversOf(ctx, dir)
	if err != nil || len(names) == 0 {
		return filtering{Runner: found.only(t.draft(dir))}, err
	}
	var commands []string
	for _, name := range names {
		commands = append(commands, found.command(name, direction))
	}
	if slices.Contains(names, "lfs") {
		helpers, err := t.transportCommands(ctx) // it may download
		if err != nil {
			return filtering{}, err
		}
		commands = append(commands, helpers...)
	}
	in, err := t.safeGit(ctx, t.draft(dir), dir, commands)
	if err != nil {
		return filtering{}, err
	}
	path := t.host.Get("PATH")
	if e, err := t.exposureOf(ctx, dir); err != nil {
		return filtering{}, err
	} else if e.changed == nil {
		path = t.filterPath(ctx, dir)
	}
	return t.enable(in, found, dir, path, direction, names), nil
}

// enable gives the named filters a PATH, and switches the others off. A clean
// filter that fails is an error, where git would go on with the unfiltered content.
func (r *Repo) enable(in git.Runner, found drivers, dir, path, direction string, names []string) filtering {
	f := filtering{Runner: found.only(in, names...), lost: map[string][]string{}}
	for _, name := range names {
		command, key := found.command(name, direction), found.key(name, direction)
		if command == "" {
			continue
		}
		if direction == clean {
			f.Runner, f.lost[name] = f.Set("filter."+name+".required", "true"), r.findPrograms(command, dir, path).Lost
		}
		if path != r.host.Get("PATH") {
			export := "export PATH=" + shellescape.Quote(path) + "; "
			if key != "process" {
				export = strings.ReplaceAll(export, "%", "%%")
			}
			f.Runner = f.Set("filter."+name+"."+key, export+command)
		}
	}
	return f
}

// filterPath is the user's PATH, less the folders whose programs the repository chooses.
func (r *Repo) filterPath(ctx context.Context, dir string) string {
	if r.userPath == "" {
		return r.host.Get("PATH")
	}
	outside := filepath.SplitList(r.host.Get("PATH"))
	kept := slices.DeleteFunc(filepath.SplitList(r.userPath), func(entry string) bool {
		if slices.Contains(outside, entry) {
			return false
		}
		if !filepath.IsAbs(entry) {
			entry = filepath.Join(dir, entry)
		}
		entry = proc.Resolved(entry)
		if entry == dir || !proc.Within(dir, entry) {
			return true
		}
		tracked, err := r.git(dir).Env("GIT_LITERAL_PATHSPECS=1").Output(ctx, "ls-files", "--", entry)
		return err != nil || len(tracked) > 0
	})
	return strings.Join(kept, string(filepath.ListSeparator))
}

// filtersOf returns the filter of each path that has one.
func filtersOf(ctx context.Context, in git.Runner, paths []string, flags ...string) (map[string]string, error) {
	filters := map[string]string{}
	if len(paths) == 0 {
		return filters, nil
	}
	fields, err := in.Stdin(terminated(paths)).
		Fields(ctx, slices.Concat([]string{"check-attr"}, flags, []string{"-z", "--stdin", "filter"})...)
	if err != nil {
		return nil, err
	}
	for answer := range slices.Chunk(fields, 3) {
		if path, filter := answer[0], answer[2]; filter != "unspecified" && filter != "unset" {
			filters[path] = filter
		}
	}
	return filters, nil
}

// of returns the filter of each path, if it is one that the user has defined.
func (d drivers) of(ctx context.Context, in git.Runner, paths []string) (map[string]string, error) {
	if len(d) == 0 {
		return nil, nil
	}
	filters, err := filtersOf(ctx, in, paths)
	maps.DeleteFunc(filters, func(_, name string) bool { return d[name] == nil })
	return filters, err
}

// namesOf returns each filter once.
func namesOf(filters map[string]string) []string {
	return slices.Compact(slices.Sorted(maps.Values(filters)))
}
