package testfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check/source"
)

// This file finds the data that only tests read, wherever it is kept.

var documentNames = []string{
	"*.{md,markdown,rst,adoc}",
	"{README,LICENSE,LICENCE,COPYING,NOTICE,AUTHORS,CHANGELOG,CHANGES,NEWS,CONTRIBUTORS}{,.txt,-[A-Z]*}",
}

// IsDocument reports whether a slash path is, by its name, something for people to read.
func IsDocument(file string) bool {
	inDocs := strings.HasPrefix(file, "docs/") || strings.HasPrefix(file, "doc/")
	return named(documentNames, file) || inDocs && named([]string{"*.{txt,png,jpg,gif,svg}"}, file)
}

// MayBeGolden reports whether a file could be a test's data, which is when it has no other known job.
func MayBeGolden(file string) bool {
	return !IsSource(file) && splitterFor(file) == nil && !strings.HasPrefix(file, ".") &&
		!strings.Contains(file, "\n") && (!IsDocument(file) || inDataFolder(file)) &&
		!named(slices.Concat(buildNames, settingsNames, dependencyNames), file)
}

func inDataFolder(file string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(file)), "/"), func(name string) bool {
		return slices.ContainsFunc([]string{"fixture", "golden", "snapshot", "expected", "test", "cases", "baseline"},
			func(word string) bool { return strings.Contains(name, word) })
	})
}

// Mentions returns the words by which code may refer to a file: its name, and its folder's.
func Mentions(file string) []string {
	if dir := path.Dir(file); dir != "." {
		return []string{path.Base(file), path.Base(dir)}
	}
	return []string{file}
}

// Golden returns those of the files that tests name and no other code does. Readers has the texts that may name them.
// A shell script is no evidence, since what it searches is as often the product as its own data.
func (t Tests) Golden(files []string, readers map[string]string) (golden []string) {
	byTests, byCode := map[string]bool{}, map[string]bool{}
	for name, text := range readers {
		if !IsSource(name) && !named(buildNames, name) {
			continue
		}
		reader, _ := source.Parse(name, text)
		for _, file := range files {
			for i, word := range Mentions(file) {
				for _, at := range pathParts(text, word) {
					switch kind := reader.KindAt(at); {
					case kind == source.Comment, i > 0 && kind == source.Code:
					case !t.Has(name) && !reader.InTest(at):
						byCode[file] = true
					case reader.Language != "shell" && (i == 0 || inDataFolder(file)):
						byTests[file] = true
					}
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !byTests[file] || byCode[file] })
}

// pathParts returns the offsets at which a word stands as a whole part of a path.
func pathParts(text, word string) (offsets []int) {
	const borders = "\"'`/\\"
	for from := 0; ; {
		n := strings.Index(text[from:], word)
		if n < 0 {
			return offsets
		}
		start := from + n
		from = start + len(word)
		before := start > 0 && strings.IndexByte(borders, text[start-1]) >= 0
		after := from < len(text) && strings.IndexByte(borders, text[from]) >= 0
		if before && after || (before || after || strings.Contains(word, ".")) && standsApart(text, start, from) {
			offsets = append(offsets, start)
		}
	}
}

func standsApart(text string, start, end int) bool {
	const borders = "\"'`/\\ \t\r\n()"
	return (start == 0 || strings.IndexByte(borders, text[start-1]) >= 0) &&
		(end == len(text) || strings.IndexByte(borders, text[end]) >= 0) &&
		(strings.Contains(text[start:end], ".") || strings.Contains(text[max(0, start-1):min(len(text), end+1)], "/"))
}
