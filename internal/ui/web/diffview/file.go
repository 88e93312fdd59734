// Package diffview lays a patch out for a page: its files, their hunks, and each line as safe HTML with
// syntax colours and changed words. It reads nothing itself.
package diffview

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo"
)

// A File is what can be said of a changed file before its patch is read.
type File struct {
	// Index is its place in the list of the changed files.
	Index int
	// Path is its new path, if it has one. OldPath is set only for a renamed file.
	Path, OldPath string
	// Status is added, deleted, renamed or modified.
	Status string
	// Facts are what else a reader must know, such as a new mode.
	Facts []string
	// Digest changes whenever the file's diff does.
	Digest string
	// Folded is the reason why the file is folded at first, or "".
	Folded string
	// Added and Removed count lines, if Counted is set.
	Added, Removed int
	Counted        bool
	Notes          []Note
	// Body is nil until the patch has been read.
	Body *Body
}

// A Note is a finding or a surviving mutant in a file.
type Note struct {
	// Line is in the new file. It is 0 for a note on the whole file.
	Line int
	// Tone is the class of its severity, and Label is the word for that.
	Tone, Label, Message string
	// Mutant tells a mutant, which has Path, Before and After, from a finding, which has an ID and an Index in the review.
	Mutant              bool
	Path, Before, After string
	ID                  string
	Index               int
}

// Describe returns the File for a change. redact masks secrets in its paths.
func Describe(index int, change repo.ChangedFile, redact func(string) string) File {
	before, after := change.Old, change.New
	sum := sha256.Sum256([]byte(before.Mode + before.ID + ">" + after.Mode + after.ID))
	f := File{Index: index, Path: redact(change.Path()), Status: "modified", Digest: hex.EncodeToString(sum[:12])}
	switch {
	case before.Path == "":
		f.Status = "added"
	case after.Path == "":
		f.Status = "deleted"
	case change.Renamed():
		f.Status, f.OldPath = "renamed", redact(before.Path)
	}
	oldKind, newKind := kinds[before.Mode], kinds[after.Mode]
	switch {
	case oldKind != "" && newKind != "" && oldKind != newKind:
		f.Facts = append(f.Facts, oldKind+" → "+newKind)
	case newKind != "" && newKind != plainFile:
		f.Facts = append(f.Facts, newKind)
	case oldKind != "" && oldKind != plainFile:
		f.Facts = append(f.Facts, oldKind)
	}
	switch {
	case isLockFile(path.Base(f.Path)):
		f.Folded = "lock file"
	case change.Generated:
		f.Folded = "generated"
	}
	return f
}

const plainFile = "plain file"

var kinds = map[string]string{"100644": plainFile, "100755": "executable", "120000": "symlink", "160000": "submodule"}

func isLockFile(name string) bool {
	return slices.Contains([]string{".lock", ".lockb", ".lockfile"}, path.Ext(name)) || slices.Contains([]string{
		"go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json",
		"Package.resolved", ".terraform.lock.hcl", "pylock.toml",
	}, name)
}

// Open reports whether the file is unfolded at first. One with a note always is.
func (f File) Open() bool { return f.Folded == "" || len(f.Notes) > 0 }

// Folder returns the path up to the file's name.
func (f File) Folder() string { return strings.TrimSuffix(f.Path, f.Name()) }

// Name returns the last part of the path.
func (f File) Name() string { return path.Base(f.Path) }

// ImageType returns the media type of a picture that browsers draw, going by its name, or "".
func ImageType(name string) string {
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".png", ".gif", ".webp", ".avif", ".bmp":
		return "image/" + extension[1:]
	case ".jpg", ".jpeg":
		return "image/jpeg"
	case ".ico":
		return "image/x-icon"
	case ".svg":
		return "image/svg+xml"
	}
	return ""
}
