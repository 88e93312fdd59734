package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
)

// maxLinkedEntries bounds the walk of a linked folder.
const maxLinkedEntries = 500_000

// A Linked is a folder outside the repository, as a sandbox may see it.
type Linked struct {
	// Hidden has the absolute paths in it that must not show.
	Hidden []string
	// Stamp changes when a file that shows does.
	Stamp string
}

// ReadLinked looks through a folder outside the repository. Its history, the paths that its own rules or the built-in
// ones exclude, and the files of settings that seem to hold a credential are all to be hidden. It is an error if the
// folder has no code to show, or cannot be looked through in full.
func ReadLinked(ctx context.Context, dir string, ownRules []string) (linked Linked, err error) {
	rules, stamp := exclude.New(ownRules), sha256.New()
	seen, hasCode := 0, false
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > maxLinkedEntries:
			return fmt.Errorf("%s has more than %d files", dir, maxLinkedEntries)
		case name == "." || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case e.Type() == fs.ModeSymlink: // it shows only what the sandbox has anyway
			return nil
		}
		info, infoErr := e.Info()
		if err != nil || infoErr != nil || hidesInLinked(dir, name, info, rules) {
			linked.Hidden = append(linked.Hidden, filepath.Join(dir, name))
			return skip(e)
		}
		if !e.IsDir() && extensionOf(name) != ".pyc" {
			fmt.Fprintf(stamp, "%q %d %d\n", name, info.Size(), info.ModTime().UnixNano())
			hasCode = hasCode || codeExtensions.has(extensionOf(name)) || projectFiles.has(strings.ToLower(e.Name()))
		}
		return nil
	})
	if err == nil && !hasCode {
		err = fmt.Errorf("%s holds no code", dir)
	}
	linked.Stamp = fmt.Sprintf("%x", stamp.Sum(nil))
	return linked, err
}

func hidesInLinked(dir, name string, info fs.FileInfo, rules exclude.Rules) bool {
	base := strings.ToLower(info.Name())
	switch {
	case base == ".git", rules.ByUser(name, info.IsDir()), exclude.IsLogin(name, info.IsDir()):
		return true
	case strings.Contains("/"+name, "/node_modules/"), strings.Contains(name, "/site-packages/"):
		return false // packages ship files such as cacert.pem, and need them
	case rules.Excludes(name, info.IsDir()):
		return true
	case !info.Mode().IsRegular(), info.Size() > maxSource, isJunk(name), projectFiles.has(base),
		strings.HasPrefix(name, "target/"):
		return false
	}
	settings := strings.Contains(base, "config") || strings.Contains(base, "settings") ||
		strings.Contains(base, "secret")
	if extension := extensionOf(name); codeExtensions.has(extension) && extension != ".sh" && !settings ||
		extension == ".md" { // a crate may compile its README in
		return false
	}
	content, err := os.ReadFile(filepath.Join(dir, name))
	return err != nil || seemsSecret(name, content)
}

// Symlinks returns the paths of the tree's symlinks.
func (l Listing) Symlinks(ctx context.Context) (paths []string, err error) {
	err = l.each(ctx, func(e entry) {
		if e.Mode == modeSymlink {
			paths = append(paths, e.Path)
		}
	}, "-r", l.tree)
	return paths, err
}
