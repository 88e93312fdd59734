package testselect

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	// loadedForAll matches the files that a runner loads before any test.
	loadedForAll = lazyregexp.New(
		`(?i)(^|/)(conftest\.py|(site|user)customize\.py|[^/]*setup[^/]*\.[cm]?[jt]sx?|(jest|vitest)\.config\.\w+)$`)
	waiting = lazyregexp.New(`(?i)sleep|timeout`)

	pythonImport = lazyregexp.New(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))`)
	scriptImport = lazyregexp.New(`\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]`)
	// computedImport matches an import whose name is not one plain string.
	computedImport = lazyregexp.New(`\b(?:import|require)\s*\(\s*(?:[^'"\s]|['"][^'"\n]*['"]\s*[^)\s])`)
)

// escapes are the words with which code starts programs, loads code by name, reads files or calls servers.
var escapes = map[language][]string{
	python: strings.Fields(`subprocess system popen pexpect execv execvp execl spawnv posix_spawn
		create_subprocess_exec create_subprocess_shell importlib __import__ runpy exec eval pkgutil pkg_resources
		entry_points ctypes cffi pickle open read_text read_bytes glob rglob walk listdir scandir iterdir socket
		urllib requests httpx sqlite3 django doctest pytester testdir script_runner live_server client page`),
	script: strings.Fields(`child_process execa shelljs zx worker_threads Worker cluster vm eval createRequire fs
		glob fetch http https net Deno Bun cy browser page`),
	rust: strings.Fields(`Command cargo_bin include include_str fs trybuild`),
}

// plainModules are the outside modules that a test can use without reaching the project's code through them.
var plainModules = map[language][]string{
	python: strings.Fields(`__future__ abc asyncio base64 collections contextlib copy dataclasses datetime decimal enum
		fractions functools hashlib hypothesis io itertools json logging math mock operator os pathlib pytest random
		re statistics string sys tempfile textwrap threading time typing unittest uuid warnings`),
	script: strings.Fields(`assert buffer chai crypto events @jest mocha os path should sinon stream test timers url
		util vitest`),
}

// A module is the words by which other files name a file.
type module struct {
	file  string
	words []string
}

// fileUnits makes a unit of each file of a language. A file uses every file whose name it has
// among its words, which covers imports of any form as well as paths in strings.
func (p Project) fileUnits(sources []Source, of language) (units []unit) {
	modules := map[string][]module{} // by their first word
	own := map[string]bool{}         // the names of the project's files and folders
	var packages []string
	for _, source := range sources {
		if path.Base(source.Path) == "package.json" {
			var manifest struct{ Name string }
			_ = json.Unmarshal([]byte(strings.TrimPrefix(source.Text, "\uFEFF")), &manifest) // or it has no name
			packages = append(packages, manifest.Name)
		}
		if languageOf(source.Path) != of {
			continue
		}
		for part := range strings.SplitSeq(withoutExt(source.Path), "/") {
			own[part] = true
		}
		for _, name := range namesOf(source.Path) {
			if words := wordsOf(name); len(words) > 0 {
				modules[words[0]] = append(modules[words[0]], module{file: source.Path, words: words})
			}
		}
	}
	for _, source := range sources {
		if languageOf(source.Path) != of {
			continue
		}
		words := map[string]bool{}
		for _, word := range wordsOf(source.Text) {
			words[word] = true
		}
		u := unit{file: source.Path, provides: []string{source.Path}, uses: mentioned(words, modules)}
		u.opaque = slices.ContainsFunc(escapes[of], func(word string) bool { return words[word] })
		switch isTest := p.Tests.Has(source.Path); of {
		case python:
			for dir := path.Dir(source.Path); dir != "."; dir = path.Dir(dir) {
				u.uses = append(u.uses, dir+"/__init__.py")
			}
			u.opaque = u.opaque || isTest && importsUnknownPython(source.Text, own)
		case script:
			u.opaque = u.opaque || importsUnknownScript(source.Text, own, packages, isTest)
		default:
		}
		units = append(units, u)
	}
	return units
}

func mentioned(words map[string]bool, modules map[string][]module) (files []string) {
	for word := range words {
		for _, m := range modules[word] {
			if !slices.ContainsFunc(m.words, func(other string) bool { return !words[other] }) {
				files = append(files, m.file)
			}
		}
	}
	return files
}

// namesOf returns the names under which a file can be imported.
func namesOf(file string) []string {
	name := withoutExt(path.Base(file))
	if slices.Contains([]string{"__init__", "index", "mod"}, name) {
		return []string{name, path.Base(path.Dir(file))}
	}
	if name == "__main__" { // nearly every file of tests has this word
		return nil
	}
	return []string{name}
}

func withoutExt(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func wordsOf(text string) []string {
	return strings.FieldsFunc(
		text,
		func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) },
	)
}

func importsUnknownPython(text string, own map[string]bool) bool {
	for _, match := range pythonImport().FindAllStringSubmatch(strings.TrimPrefix(text, "\uFEFF"), -1) {
		for item := range strings.SplitSeq(match[1]+match[2], ",") {
			if words := wordsOf(
				item,
			); len(words) > 0 && !own[words[0]] &&
				!slices.Contains(plainModules[python], words[0]) {
				return true
			}
		}
	}
	return false
}

// importsUnknownScript finds imports that lead to a package's entry point, to built files or to an alias.
func importsUnknownScript(text string, own map[string]bool, packages []string, isTest bool) bool {
	for _, match := range scriptImport().FindAllStringSubmatch(text, -1) {
		name := strings.TrimPrefix(match[1], "node:")
		first, _, _ := strings.Cut(name, "/")
		isPackage := func(known string) bool { return known != "" && strings.HasPrefix(name+"/", known+"/") }
		switch {
		case first == "." || first == "..":
			built := slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool {
				return dir != "." && dir != ".." && !own[dir]
			})
			if base := path.Base(name); built || !own[base] && !own[withoutExt(base)] {
				return true
			}
		case first == "@", strings.ContainsAny(first, "~#$"), slices.ContainsFunc(packages, isPackage):
			return true
		case isTest && !slices.Contains(plainModules[script], first):
			return true
		}
	}
	return computedImport().MatchString(text)
}
