package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/redact"
)

// This file finds what git ignores in the user's checkout and a check may still need, such as a generated module.

const (
	// maxGenerated bounds the files and folders that Generated returns, since each becomes a mount.
	maxGenerated = 500
	// A generated folder may have this many files and bytes, and all of them together four times the bytes.
	maxGeneratedFiles = 20_000
	maxGeneratedBytes = 64 << 20
)

const (
	// builtFolders hold what a build makes of the project's own code. The user's copy is of other code than a
	// candidate's, so it could make a broken change pass.
	builtFolders nameList = " dist out output target bin obj lib libs es esm cjs umd release debug "
	// scratchFolders hold what tools and people leave behind.
	scratchFolders nameList = " coverage cover cov reports tmp temp scratch log logs cache caches env site "
	// frameworkFolders are the folders with a leading dot into which a framework generates source.
	frameworkFolders nameList = " .svelte-kit .nuxt .astro .prisma .react-router .generated "
	// builtMarks are the files that show a folder to be a build's or an installation's.
	builtMarks nameList = " cmakecache.txt cachedir.tag pyvenv.cfg build.ninja "
	// leftBehind are the names of files that no check reads.
	leftBehind nameList = " .coverage .eslintcache .ds_store thumbs.db coverage.xml tags "
)

// errUnfit means that a file or folder is not one that Generated returns.
var errUnfit = errors.New("it is built, secret or too large")

// IgnoredPaths lists the outermost paths that git ignores in the user's checkout, less the dependency folders.
func (s *Slot) IgnoredPaths(ctx context.Context) (names []string, err error) {
	listed, err := s.repo.user.Fields(
		ctx,
		"ls-files",
		"-z",
		"--others",
		"--ignored",
		"--exclude-standard",
		"--directory",
	)
	slices.Sort(listed) // a folder ends in a slash, and so comes just before what is in it
	for _, name := range listed {
		name = strings.TrimSuffix(name, "/")
		inside := func(dir string) bool { return under(dir, name) }
		if !slices.ContainsFunc(s.view.Dependencies, inside) && (len(names) == 0 || !inside(names[len(names)-1])) {
			names = append(names, name)
		}
	}
	return names, err
}

// A Generated is a file or folder of the user's checkout that git ignores.
type Generated struct {
	Version
	Folder bool
}

// Generated returns those of the ignored paths that sandboxes could be given. It leaves out caches, what was built
// from the project's own code, what is excluded, and what seems to hold a credential.
func (s *Slot) Generated(ctx context.Context, ignored []string) (found []Generated, err error) {
	if len(ignored) == 0 {
		return nil, nil
	}
	sources := map[string]bool{} // the base's files of code, by path
	stems := map[string]bool{}   // and by their bare names
	err = s.repo.store.Each(ctx, func(name string) {
		if codeExtensions.has(extensionOf(name)) {
			sources[name], stems[stemOf(path.Base(name))] = true, true
		}
	}, "ls-tree", "-r", "-z", "--name-only", s.base.Tree)
	room := 4 * maxGeneratedBytes
	for _, name := range ignored {
		if err != nil || ctx.Err() != nil || len(found) == maxGenerated || room < 0 {
			break
		}
		folder := isFolder(filepath.Join(s.repo.root, name))
		if folder && !mayBeGenerated(name) || !folder && compiledBeside(name, sources) {
			continue
		}
		code, mirrored := 0, 0
		sum, unfit := s.readGenerated(name, func(file string, _ fs.FileInfo, content []byte) error {
			room -= len(content)
			if stem := stemOf(path.Base(file)); codeExtensions.has(extensionOf(file)) && stem != "__init__" {
				code++
				if stems[strings.TrimSuffix(stem, ".d")] {
					mirrored++
				}
			}
			return nil
		})
		// A folder whose files are mostly named after the project's own was built from them, whatever it is called.
		if unfit == nil && (!folder || 2*mirrored <= code) {
			found = append(found, Generated{Version: Version{Path: name, Digest: sum}, Folder: folder})
		}
	}
	return found, errors.Join(err, ctx.Err())
}

func mayBeGenerated(folder string) bool {
	base := strings.ToLower(path.Base(folder))
	switch {
	case base == "generated", base == "__generated__", frameworkFolders.has(base):
		return true
	case base[0] == '.', strings.Contains(base, "build"):
		return false
	}
	return !packageFolders.has(base) && !cacheFolders.has(base) && !builtFolders.has(base) && !scratchFolders.has(base)
}

// compiledBeside reports whether a file was compiled from one of the same name.
func compiledBeside(name string, sources map[string]bool) bool {
	return slices.ContainsFunc(strings.Fields(compiledFrom[extensionOf(name)]), func(extension string) bool {
		return sources[stemOf(name)+extension]
	})
}

// readGenerated visits the files at or below name that a sandbox may have, and returns a digest of them.
// It follows no symlink, since one could lead to any file of the user's.
func (s *Slot) readGenerated(name string, visit func(string, fs.FileInfo, []byte) error) (string, error) {
	info, err := os.Lstat(filepath.Join(s.repo.root, name))
	if err != nil || info.Mode().Type() == fs.ModeSymlink || !realParents(s.repo.root, name) {
		return "", errUnfit
	}
	sum, files, seen, room := sha256.New(), 0, 0, int64(maxGeneratedBytes)
	err = fs.WalkDir(os.DirFS(s.repo.root), name, func(file string, e fs.DirEntry, err error) error {
		seen++
		if err != nil || seen > maxGeneratedFiles {
			return errUnfit
		}
		base := strings.ToLower(e.Name())
		switch {
		case builtMarks.has(base), extensionOf(base) == ".o":
			return errUnfit
		case s.rules.Excludes(file, e.IsDir()), s.rules.Guards(path.Dir(file)), exclude.IsLogin(file, e.IsDir()),
			reserved(e.Name()), packageFolders.has(base), leftBehind.has(base):
			return skip(e)
		case !e.Type().IsRegular():
			return nil
		}
		info, err := e.Info()
		if err != nil || info.Size() > room || file == name && isLitter(base) {
			return errUnfit
		}
		content, err := os.ReadFile(filepath.Join(s.repo.root, file))
		if err != nil || file == name && isProgram(info, content) {
			return errUnfit
		}
		room -= info.Size()
		if seemsSecret(file, content) {
			return nil
		}
		files++
		fmt.Fprintf(sum, "%q %t %x\n", file, info.Mode()&0o100 != 0, sha256.Sum256(content))
		return visit(file, info, content)
	})
	if err == nil && files == 0 {
		err = errUnfit
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// isLitter reports whether an ignored file is a compiler's or an editor's. A database may be a test's data.
func isLitter(base string) bool {
	extension := extensionOf(base)
	return strings.HasSuffix(base, "~") ||
		junkExtensions.has(extension) && !nameList(" .db .sqlite .sqlite3 .lock ").has(extension)
}

// isProgram reports whether a file is a compiled program.
func isProgram(info fs.FileInfo, content []byte) bool {
	return info.Mode()&0o111 != 0 && slices.Contains(content[:min(len(content), assetHead)], 0)
}

// seemsSecret searches a file unless it is larger than any file of settings.
func seemsSecret(name string, content []byte) bool {
	extension := extensionOf(name)
	isCode := codeExtensions.has(extension) && !nameList(" .sh .bash .zsh .fish .mk ").has(extension)
	return len(content) <= maxSource && redact.HoldsCredential(string(content), isCode)
}
