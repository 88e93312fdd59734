package config

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
)

// maxSearched bounds the entries of the checkout that are searched for a file that a rule misses.
const maxSearched = 20_000

// dataExtensions are endings that no one gives a file as its whole name.
var dataExtensions = []string{
	".csv",
	".tsv",
	".sql",
	".db",
	".sqlite",
	".xls",
	".xlsx",
	".pdf",
	".json",
	".log",
	".zip",
}

// extensionMistake looks for a rule that is meant for an extension, and misses a file of the
// checkout because it lacks its star or is in the wrong case.
func (c ruleChecker) extensionMistake(pattern string) *mistake {
	extension := path.Ext(pattern)
	var meant string
	switch {
	case slices.Contains(dataExtensions, pattern):
		meant = "*" + pattern
	case strings.HasSuffix(pattern, "*"+extension) && extension != strings.ToLower(extension):
		meant = strings.TrimSuffix(pattern, extension) + strings.ToLower(extension)
	default:
		return nil
	}
	wanted, missed, seen := exclude.Parse(meant), "", 0
	// What cannot be listed is not judged.
	_ = fs.WalkDir(c.files, ".", func(name string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > maxSearched:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && wanted.Covers(name, false) && !c.hidden.Covers(name, false):
			missed = name
			return fs.SkipAll
		}
		return nil
	})
	if missed == "" {
		return nil
	}
	return rewrite(fmt.Sprintf("misses %.60q", missed), meant)
}
