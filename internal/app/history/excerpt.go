package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// Paths are files or folders as a person named them.
type Paths struct {
	Names []string
	// Dir is the folder that they were typed in, or "". A name that matches nothing from there is read from the root.
	Dir string
}

// Among returns the paths from the repository's root. It refuses one that names none of the changes.
func (p Paths) Among(s run.State, changes []repo.Change) (paths []string, err error) {
	root := s.Terms.Root
	for _, name := range p.Names {
		readings := []string{filepath.Join(proc.Resolved(cmp.Or(p.Dir, root)), name), filepath.Join(root, name)}
		if filepath.IsAbs(name) {
			readings = []string{name, filepath.Join(proc.Resolved(filepath.Dir(name)), filepath.Base(name))}
		} else if name == "." || strings.HasPrefix(name, "./") { // this can only mean the person's folder
			readings = readings[:1]
		}
		var path string
		matches := slices.ContainsFunc(readings, func(reading string) bool {
			path, _ = filepath.Rel(root, reading) // both are absolute
			return slices.ContainsFunc(changes, func(c repo.Change) bool { return repo.Under(c.Path, path) })
		})
		if !matches || name == "" {
			return nil, fault.New(fault.InvalidInput, "run %s changes nothing at %.200q", s.Run, name).
				ThenDo(fault.VerbDiff.On(s.Run, "--stat"))
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// An Excerpt is a destination for Diff and its like that gets less than the whole patch.
type Excerpt struct {
	io.Writer
	// Paths limit the patch, if there are any.
	Paths Paths
	// Stat asks for each file's numbers of lines in place of the patch.
	Stat bool
}

// narrow returns the tree to with only the changes that the excerpt asks for.
func (e Excerpt) narrow(ctx context.Context, store *workspace.Repo, s run.State, from, to string) (string, error) {
	if len(e.Paths.Names) == 0 {
		return to, nil
	}
	changes, err := store.Gained(ctx, from, to)
	if err != nil {
		return "", err
	}
	paths, err := e.Paths.Among(s, changes)
	if err != nil {
		return "", err
	}
	return store.Graft(ctx, from, to, func(file string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return repo.Under(file, path) })
	})
}

// write writes the part of the patch that the excerpt asks for.
func (e Excerpt) write(
	ctx context.Context,
	store *workspace.Repo,
	secrets *redact.Redactor,
	s run.State,
	from, to string,
) error {
	to, err := e.narrow(ctx, store, s, from, to)
	if err != nil {
		return err
	}
	if !e.Stat {
		return writePatch(ctx, store, secrets, s.Run, from, to, e.Writer)
	}
	changes, err := store.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	var text strings.Builder
	var added, removed int
	for _, c := range changes {
		fmt.Fprintf(&text, "%-8s %+6d %6s  %s\n",
			c.Status, c.Added, fmt.Sprintf("-%d", c.Removed), safetext.Name(secrets.String(c.Path)))
		added, removed = added+c.Added, removed+c.Removed
	}
	_, err = fmt.Fprintf(e.Writer, "%s%s +%d -%d\n", &text, run.Count(len(changes), "file", "files"), added, removed)
	return err
}

// Page shows text on a terminal through the pager that git would use in dir, or directly if that cannot start.
func (svc *Service) Page(ctx context.Context, dir, text string, terminal io.Writer) error {
	root, err := workspace.Find(dir)
	if err != nil {
		root = dir
	}
	host := svc.Host(root)
	// If git cannot say, there is no pager.
	pager, _ := git.User(host, dir).Env(host.Only("GIT_PAGER", "PAGER")...).Line(ctx, "var", "GIT_PAGER")
	if pager != "" && pager != "cat" && host.Get("TERM") != "dumb" {
		err := proc.Run(context.WithoutCancel(ctx), proc.Command{
			Args: []string{"/bin/sh", "-c", pager}, Dir: "/", Foreground: true,
			Env:   host.With("LESS="+cmp.Or(host.Get("LESS"), "FRX"), "LV="+cmp.Or(host.Get("LV"), "-c")),
			Stdin: strings.NewReader(text), Stdout: terminal, Stderr: terminal,
		})
		const notExecutable, notFound = 126, 127
		if exit, ok := errors.AsType[*proc.ExitError](err); !ok || exit.Code != notExecutable && exit.Code != notFound {
			return nil // the person may leave a pager in any way
		}
	}
	_, err = io.WriteString(terminal, text)
	return err
}
