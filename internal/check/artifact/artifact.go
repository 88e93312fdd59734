// Package artifact tells the files that running a check leaves behind, such as test binaries and
// logs, from the files that belong in a change. A name or a kind of content only makes a file a
// suspect. What decides is whether the checks really create it.
package artifact

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/check/toolchain"
)

const (
	// headSize is how much of a file shows what kind it is, in bytes.
	headSize = 8000
	// maxHashed is how much of a file its digest covers, in bytes.
	maxHashed = 64 << 20
)

var (
	// compiledMagic begins ELF, Mach-O, universal and Java class files, archives of objects, and WebAssembly.
	compiledMagic = []string{
		"\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "!<arch>\n", "\x00asm",
	}
	// byProduct matches the names of logs, bytecode, coverage counters and debugging symbols.
	byProduct = lazyregexp.New(`\.(log|trs|pyc|gcda|gcno|gcov|profraw|tsbuildinfo)$|\.dSYM/`)
	// expectation matches the files that a test writes once, and compares with from then on.
	expectation = lazyregexp.New(`(?i)snap|golden|expect|approved|verified|baseline|cassette|regressions`)
	// testData matches the folders of a test's inputs.
	testData = lazyregexp.New(`(?i)(^|/)_*(test-?data|fixtures?)_*/`)
	// settings matches the files that a check may fill with defaults for a person to edit.
	settings = lazyregexp.New(`(?i)conf|settings|\.(ini|cfg|toml|ya?ml|properties|mk)$`)
)

// Content is what matters of a file's content.
type Content struct {
	Digest   string
	Binary   bool
	Compiled bool
}

// Read describes the content of a file, or the target of a symlink.
func Read(file io.Reader) (Content, error) {
	sum := sha256.New()
	head, err := io.ReadAll(io.TeeReader(io.LimitReader(file, headSize), sum))
	if err == nil {
		_, err = io.Copy(sum, io.LimitReader(file, maxHashed))
	}
	return Content{
		Digest: fmt.Sprintf("%x", sum.Sum(nil)),
		Binary: bytes.IndexByte(head, 0) >= 0,
		Compiled: slices.ContainsFunc(compiledMagic, func(magic string) bool {
			return bytes.HasPrefix(head, []byte(magic))
		}),
	}, err
}

// Digests returns the digest of each named file or symlink that dir has. No program may be writing there.
func Digests(dir string, names []string) map[string]string {
	digests := map[string]string{}
	root, err := os.OpenRoot(dir) // a check may have left a symlink to any file of the host's
	if err != nil {
		return digests
	}
	defer root.Close()
	for _, name := range names {
		if content, err := readBelow(root, name); err == nil {
			digests[name] = content.Digest
		}
	}
	return digests
}

func readBelow(root *os.Root, name string) (Content, error) {
	if target, err := root.Readlink(name); err == nil {
		return Read(strings.NewReader(target))
	}
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return Content{}, fs.ErrNotExist
	}
	file, err := root.Open(name)
	if err != nil {
		return Content{}, err
	}
	defer file.Close()
	return Read(file)
}

// Known is what the checks create on the base, and so what the project does not commit.
type Known struct {
	// Files has the digest of each file, by its path.
	Files map[string]string `json:"files"`
	// Folders are the outermost folders that only the checks make.
	Folders []string `json:"folders"`
	// Patterns, such as "test/*.tap", match some of Files and no file of the base.
	Patterns []string `json:"patterns"`
}

// Learn generalises from the files that a check created on base, given their digests.
func Learn(base fs.FS, created map[string]string) Known {
	folders, patterns := map[string]bool{}, map[string]bool{}
	for name := range created {
		if folder := outermostMissing(base, path.Dir(name)); folder != "" {
			folders[folder] = true
		} else if path.Ext(name) != "" {
			patterns[patternOf(name)] = true
		}
	}
	maps.DeleteFunc(patterns, func(pattern string, _ bool) bool {
		entries, _ := fs.ReadDir(base, path.Dir(pattern)) // it exists, or it would be among the folders
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return path.Ext(e.Name()) == path.Ext(pattern) })
	})
	return Known{
		Files:    created,
		Folders:  slices.Sorted(maps.Keys(folders)),
		Patterns: slices.Sorted(maps.Keys(patterns)),
	}
}

func outermostMissing(base fs.FS, dir string) (missing string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if _, err := fs.Stat(base, dir); err == nil {
			break
		}
		missing = dir
	}
	return missing
}

func patternOf(name string) string { return path.Join(path.Dir(name), "*"+path.Ext(name)) }

// Add adds what another check creates.
func (k *Known) Add(other Known) {
	if k.Files == nil {
		k.Files = map[string]string{}
	}
	maps.Copy(k.Files, other.Files)
	k.Folders = append(k.Folders, other.Folders...)
	k.Patterns = append(k.Patterns, other.Patterns...)
}

// Suspects reports whether a file that a change adds may be an artifact. Snapshots, golden files,
// lock files and new generated source never are, although a test run writes them.
func (k Known) Suspects(name string, compiled bool) bool {
	_, onBase := k.Files[name]
	inFolder := slices.ContainsFunc(k.Folders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
	switch {
	case compiled, path.Ext(name) == ".pyc":
		return true
	case toolchain.IsManifest(name) && !inFolder, expectation().MatchString(name):
		return false
	case onBase, inFolder:
		return true
	case testData().MatchString(name), testfiles.IsSource(name):
		return false
	}
	return byProduct().MatchString(name) || slices.Contains(k.Patterns, patternOf(name))
}

// Confirms reports whether a suspect is an artifact. created is the digest of what the checks
// made at its path when it was missing, or "" if they made nothing.
func (k Known) Confirms(name string, content Content, created string) bool {
	onBase, known := k.Files[name]
	switch {
	case created == "": // The build may have failed. An old binary must not stand in for the new one then.
		return known && content.Compiled
	case created == content.Digest, content.Binary, byProduct().MatchString(name):
		return true
	}
	// Other text may have been edited by hand, unless the checks write something else each time.
	return known && created != onBase && !testfiles.IsSource(name) && !settings().MatchString(name)
}
