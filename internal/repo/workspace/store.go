package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// format is the version of everything in a repository's private folder.
const format = 1

// rawAttributes outranks every .gitattributes, so that a file is its blob byte
// for byte, and no attribute chooses a driver or hides a change.
const rawAttributes = "* -text -eol -crlf -filter -ident -working-tree-encoding !diff !merge\n"

// storeSettings keep the store private and its saved trees on disk.
const storeSettings = `[core]
	bare = true
	sharedRepository = 0600
	fsync = objects
	fsyncMethod = batch
	quotePath = false
[merge]
	directoryRenames = false
`

var (
	objectID = lazyregexp.New(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	runName  = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
)

// checkIDs keeps anything but a full object id out of git's arguments and our file names.
func checkIDs(ids ...string) error {
	for _, id := range ids {
		if !objectID().MatchString(id) {
			return fault.New(fault.InvalidInput, "%q is not a full git object id", id).Then("landrail status")
		}
	}
	return nil
}

func checkRun(run string) error {
	if !runName().MatchString(run) {
		return fault.New(fault.InvalidInput, "%q is not the name of a run", run).Then("landrail list")
	}
	return nil
}

func (r *Repo) checkFormat() error {
	data, err := os.ReadFile(filepath.Join(r.dir, "format"))
	if absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	if found, err := strconv.Atoi(strings.TrimSpace(string(data))); err != nil || found > format {
		return fault.New(fault.FormatTooNew,
			"%s has format %q, and this landrail reads %d", r.dir, strings.TrimSpace(string(data)), format).
			Then("install the latest landrail")
	}
	return nil
}

// gitConfig is the configuration of a git folder of ours.
func (r *Repo) gitConfig(settings string) string {
	if r.hash == "sha1" {
		return "[core]\n\trepositoryFormatVersion = 0\n" + settings
	}
	return "[core]\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = " + r.hash + "\n" + settings
}

// create makes the private folder and the store. Each file appears whole and
// has one possible content, so processes may race here, or die.
func (r *Repo) create() error {
	err := errors.Join(privatefs.Dir(filepath.Dir(r.dir)), privatefs.Dir(r.dir))
	if err != nil || has(r.dir, "format") {
		return err
	}
	store := r.Store()
	err = errors.Join(
		privatefs.Dir(filepath.Join(store, "objects", "pack")),
		privatefs.Dir(filepath.Join(store, "refs", "bases")),
		privatefs.WriteFile(filepath.Join(store, "config"), []byte(r.gitConfig(storeSettings))),
		privatefs.WriteFile(filepath.Join(store, "info", "attributes"), []byte(rawAttributes)),
		privatefs.WriteFile(filepath.Join(store, "HEAD"), []byte("ref: refs/heads/none\n")),
	)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(filepath.Join(r.dir, "format"), fmt.Appendln(nil, format))
}

// keep points refs/<group>/<tree> at tree. Such a ref never moves, so it is
// written with no lock that a killed process could leave behind.
func (r *Repo) keep(group, tree string) error {
	dir := filepath.Join(r.Store(), "refs", group)
	if has(dir, tree) {
		return nil
	}
	return privatefs.WriteFile(filepath.Join(dir, tree), []byte(tree+"\n"))
}

// borrowing is the store with the user's objects in sight. It is only for
// commands that read: one that writes an object would touch the user's copy.
func (r *Repo) borrowing() git.Runner {
	return r.store.Env("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + git.Quote(filepath.Join(r.common, "objects")))
}

// fetch copies into the store what the base's tree has and no earlier base
// had. It does not hard-link: git renews the time of a pack whose objects it
// meets again, which would be a write in the user's .git.
func (r *Repo) fetch(ctx context.Context, base repo.Base) error {
	if err := checkIDs(base.Commit, base.Tree); err != nil {
		return err
	}
	bases := filepath.Join(r.Store(), "refs", "bases")
	if err := r.create(); err != nil || has(bases, base.Tree) {
		return err
	}
	known, err := os.ReadDir(bases)
	if err != nil {
		return err
	}
	wanted := []string{base.Tree}
	for _, ref := range known {
		if objectID().MatchString(ref.Name()) {
			wanted = append(wanted, "^"+ref.Name())
		}
	}
	if err := pack(ctx, r.borrowing(), filepath.Join(r.Store(), "objects"), wanted, "--revs"); err != nil {
		if err := r.fetchPartial(ctx, wanted, err); err != nil {
			return incomplete(base, err)
		}
	}
	return r.keep("bases", base.Tree)
}

// pack writes the wanted objects of from into an object folder.
func pack(ctx context.Context, from git.Runner, objects string, wanted []string, flags ...string) error {
	return packAs(ctx, from.Stdin(git.Terminated(wanted, "\n")), filepath.Join(objects, "pack", "pack"), flags...)
}

// packAs writes the objects on from's input to files whose names begin with prefix.
func packAs(ctx context.Context, from git.Runner, prefix string, flags ...string) error {
	args := append(
		[]string{"pack-objects", "--quiet", "--non-empty", "--window=0", "--compression=1", "--delta-base-offset"},
		flags...)
	return from.Run(ctx, append(args, prefix)...)
}

func incomplete(base repo.Base, err error) error {
	if proc.ExitCode(err) < 0 || fault.Is(err, fault.DiskFull) {
		return err
	}
	return fault.New(fault.GitUnsupported,
		"cannot copy commit %.12s; a shallow or partial clone may lack its objects: %w", base.Commit, err).
		Then("git fsck")
}
