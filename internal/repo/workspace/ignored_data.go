package workspace

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// testFolders hold tests, which name their data by a short relative path.
const testFolders nameList = " test tests spec __tests__ testdata "

// namedData lists the ignored text files, outside the folders that tools fill, that one of the edited
// files names. Nothing else tells a test's data or a new page of settings from a tool's output.
func (f ignoredFiles) namedData(edited []string) (names []string) {
	var texts []string
	isNamed := func(name string) bool {
		if texts == nil {
			texts = []string{""}
			for _, file := range edited[:min(len(edited), maxDropped)] {
				if !strings.HasSuffix(file, "ignore") { // An ignore rule names what is meant to stay out.
					texts = append(texts, readRegular(f.root, file))
				}
			}
		}
		if slices.ContainsFunc(strings.Split(path.Dir(name), "/"), testFolders.has) && path.Ext(name) != "" {
			name = path.Base(name)
		}
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, name) })
	}
	for _, root := range f.ignored {
		f.walk(root, f.isOutputFolder, func(name string, info fs.FileInfo) {
			isGolden := extensionOf(name) == ".out"
			if !strings.Contains(name, "/") || !info.Mode().IsRegular() || info.Size() > maxSource ||
				isJunk(name) && !isGolden || f.rules.Excludes(name, false) || !isNamed(name) {
				return
			}
			head := f.head(name)
			if _, _, isText := asText(head); isText && !f.isCompiled(name) && !looksGenerated(head) {
				names = append(names, name)
			}
		})
	}
	return names
}
