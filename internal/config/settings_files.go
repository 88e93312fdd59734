package config

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// IsSettingsFile reports whether a slash path, relative to the repository's root, holds
// settings that a run is judged by. It ignores case, as some file systems do.
func IsSettingsFile(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	if strings.EqualFold(path, stringbeanFolder) || strings.EqualFold(path, stringbeanConfig) {
		return true
	}
	same := func(name string) bool { return strings.EqualFold(first, name) }
	return same(repoFolder) || slices.ContainsFunc(ignoreFiles, same)
}

// SettingsDigest returns a digest of .landrail/ and the ignore files at root.
// A file that cannot be read counts as empty.
func SettingsDigest(root string) string {
	sum, files := sha256.New(), os.DirFS(root)
	add := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			fmt.Fprintf(sum, "%q %x\n", name, fileDigest(files, name))
		}
		return nil
	}
	for _, top := range append([]string{repoFolder}, ignoreFiles...) {
		_ = fs.WalkDir(files, top, add) // add never returns an error.
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func fileDigest(files fs.FS, name string) []byte {
	sum := sha256.New()
	if info, err := fs.Stat(files, name); err == nil && info.Mode().IsRegular() {
		if file, err := files.Open(name); err == nil {
			_, _ = io.Copy(sum, file)
			_ = file.Close()
		}
	}
	return sum.Sum(nil)
}
