package run

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
)

// This file notices when an allowed generated file, which is a copy from the person's checkout, may not be what the
// candidate would generate.

var (
	// generatorWords are in the path of a program that generates code.
	generatorWords = strings.Fields("gen generate generator generators codegen")
	// vagueWords relate no two files.
	vagueWords = strings.Fields("gen generate generated index main init local src lib test tests")
	// inputSources are the extensions of source that is mostly written for a generator.
	inputSources = strings.Fields(".proto .sql .pyx .sol")
	// inertNames are the extensions and bare names of files that no generator reads.
	inertNames = strings.Fields(`.md .mdx .rst .adoc .png .jpg .jpeg .gif .ico .lock .sum .mod readme license licence
		copying notice authors changelog changes contributing requirements package package-lock pnpm-lock`)
)

// Generated returns the names of the allowed generated files and folders.
func (t Terms) Generated() []string {
	return check.Names(t.Allowed, check.GeneratedFile, check.GeneratedFolder)
}

// inGenerated reports whether a file is an allowed generated one, or lies in such a folder.
func (t Terms) inGenerated(file string) bool {
	return slices.ContainsFunc(t.Generated(), func(name string) bool { return strings.HasPrefix(file+"/", name+"/") })
}

// staleFlags has a flag if the candidate edits something that an allowed generated file may be made from.
func (s State) staleFlags() (flags riskFlags) {
	var stale, inputs []string
	for _, name := range s.Terms.Generated() {
		if s.Candidate.changes(name) { // the checks got the candidate's own
			continue
		}
		for _, file := range s.Candidate.Files {
			isTest := testfiles.Tests(s.Terms.Tests).Has
			named := slices.Contains(s.Candidate.Edits.Inputs[name], file.Path)
			if named || (!isTest(file.Path) || isTest(name)) && mayGenerate(file.Path, name) {
				stale, inputs = union(stale, name), union(inputs, file.Path)
			}
		}
	}
	if len(stale) > 0 {
		flags.add(FlagUncheckedChange,
			"the checks used your copy of %s, which may be generated from %s; generate it again and test the change",
			SomePaths(stale), SomePaths(inputs))
	}
	return flags
}

// mayGenerate reports whether, going by the two names alone, generated may be made from file.
func mayGenerate(file, generated string) bool {
	base := strings.ToLower(path.Base(file))
	extension, own := path.Ext(base), wordsOfName(generated)
	isSource := testfiles.IsSource(file) && !slices.Contains(inputSources, extension)
	switch {
	case file[0] == '.', base[0] == '.', slices.Contains(inertNames, extension),
		!isSource && slices.Contains(inertNames, strings.TrimSuffix(base, extension)):
		return false
	case slices.ContainsFunc(wordsOfName(file), func(word string) bool {
		return slices.Contains(own, word) && !slices.Contains(vagueWords, word)
	}):
		return true
	case slices.Contains(own, "version"): // it is made from a tag or a manifest
		return false
	}
	return !isSource || IsGenerator(file)
}

// IsGenerator reports whether a file's path says that it generates code.
func IsGenerator(file string) bool {
	return slices.ContainsFunc(wordsOf(file), func(word string) bool { return slices.Contains(generatorWords, word) })
}

func wordsOfName(file string) []string {
	return wordsOf(strings.TrimSuffix(path.Base(file), path.Ext(file)))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
