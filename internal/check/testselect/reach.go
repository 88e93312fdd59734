package testselect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
)

// A Source is one file of a project, with its path from the repository's root.
type Source struct{ Path, Text string }

// A Project is the code among which tests are selected. A selection is a list of test files that
// can be taken out of the tree, so it works with any command that finds its tests by itself.
type Project struct {
	// Sources has every file of the tree for which [Reads] holds.
	Sources []Source
	// Others has other versions of the changed files, since what a change removed counts too.
	Others []Source
	Tests  testfiles.Tests
	// Dir is the check's folder, or "" for the root. Only files below it are left out.
	Dir string
}

// A language is a group of files that can import each other.
type language string

const (
	golang language = "go"
	python language = "python"
	script language = "javascript"
	rust   language = "rust"
)

func languageOf(file string) language {
	switch path.Ext(file) {
	case ".go":
		return golang
	case ".py", ".pyx":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro", ".mdx":
		return script
	case ".rs":
		return rust
	}
	return ""
}

// Reads reports whether a selection needs the text of a file.
func Reads(file string) bool {
	return languageOf(file) != "" || path.Base(file) == "go.mod" || path.Base(file) == "package.json"
}

// A unit is a file, or a declaration in one.
type unit struct {
	file           string
	provides, uses []string
	// opaque means that it can reach code in ways that its text does not show, such as through a subprocess.
	opaque bool
}

// Unrelated returns the files of test cases that cannot reach any of the changed files.
// It returns none if a change is of a kind whose effect cannot be followed, as one to a data file is.
func (p Project) Unrelated(changed []string) []string {
	languages := map[language]bool{}
	for _, file := range changed {
		of := languageOf(file)
		shared := of == rust || of != golang && p.Tests.Has(file) // a runner may load a helper for every test
		if of == "" || strings.Contains("/"+file, "/testdata/") || shared && !p.isCase(file) {
			return nil
		}
		languages[of] = true
	}
	units := p.units(languages)
	reached := reachers(units, changed)
	for file := range reached {
		if loadedForAll().MatchString(file) && languageOf(file) != golang {
			return nil
		}
	}
	return p.spare(units, func(file string) bool { return reached[file] || !languages[languageOf(file)] })
}

// Besides returns the files of test cases that hold none of the tests. It returns none if one cannot be found.
func (p Project) Besides(tests []check.Test) []string {
	holders, languages := map[string]bool{}, map[language]bool{}
	for _, test := range tests {
		found := p.holders(test)
		if len(found) == 0 {
			return nil
		}
		for _, file := range found {
			holders[file], languages[languageOf(file)] = true, true
		}
	}
	return p.spare(p.units(languages), func(file string) bool { return holders[file] || !languages[languageOf(file)] })
}

// holders returns the files that may define a test.
func (p Project) holders(test check.Test) (files []string) {
	name, _, _ := strings.Cut(test.Name, "/") // of a subtest
	name, _, _ = strings.Cut(name, "[")       // of a test with parameters
	for _, source := range p.Sources {
		if source.Path == test.File {
			return []string{source.Path}
		}
		if p.isCase(source.Path) && strings.Contains(source.Text, name) {
			files = append(files, source.Path)
		}
	}
	return files
}

func (p Project) isCase(file string) bool {
	switch languageOf(file) {
	case "":
		return false
	case rust:
		return path.Base(path.Dir(file)) == "tests" && path.Base(file) != "mod.rs" && p.Tests.Has(file)
	case golang:
		return strings.HasSuffix(file, "_test.go") && !strings.Contains("/"+file, "/testdata/")
	default:
		return p.Tests.HasCase(file)
	}
}

func (p Project) units(languages map[language]bool) (units []unit) {
	all := slices.Concat(p.Sources, p.Others)
	for of := range languages {
		if of == golang {
			units = append(units, goUnits(all)...)
		} else {
			units = append(units, p.fileUnits(all, of)...)
		}
	}
	return units
}

// reachers returns the files with a unit that is changed or opaque, or that uses such a unit at any distance.
func reachers(units []unit, changed []string) map[string]bool {
	users := map[string][]int{}
	var queue []int
	for i, u := range units {
		for _, name := range u.uses {
			users[name] = append(users[name], i)
		}
		if u.opaque || slices.Contains(changed, u.file) {
			queue = append(queue, i)
		}
	}
	files := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		u := units[queue[0]]
		files[u.file] = true
		for _, name := range u.provides {
			queue = append(queue, users[name]...)
			delete(users, name)
		}
	}
	return files
}

// spare returns the files of test cases that are neither wanted nor used by a file that stays.
func (p Project) spare(units []unit, wanted func(file string) bool) (files []string) {
	spare := map[string]bool{}
	for _, source := range p.Sources {
		if p.isCheckCase(source.Path) && !wanted(source.Path) {
			spare[source.Path] = true
		}
	}
	p.keepOneOfEach(spare)
	for settled := false; !settled; {
		used := map[string]bool{}
		for _, u := range units {
			if !spare[u.file] {
				for _, name := range u.uses {
					used[name] = true
				}
			}
		}
		settled = true
		for _, u := range units {
			if spare[u.file] && slices.ContainsFunc(u.provides, func(name string) bool { return used[name] }) {
				spare[u.file], settled = false, false
			}
		}
	}
	for _, source := range p.Sources {
		if spare[source.Path] {
			files = append(files, source.Path)
		}
	}
	return files
}

func (p Project) isCheckCase(file string) bool {
	return p.isCase(file) && (p.Dir == "" || strings.HasPrefix(file, p.Dir+"/"))
}

// keepOneOfEach leaves a file to the runners that fail when they find no test. It takes one that looks quick.
func (p Project) keepOneOfEach(spare map[string]bool) {
	waits := func(s Source) int { return len(waiting().FindAllStringIndex(s.Text, 1)) }
	for _, of := range []language{python, script} {
		cases := slices.DeleteFunc(slices.Clone(p.Sources), func(s Source) bool {
			return languageOf(s.Path) != of || !p.isCheckCase(s.Path)
		})
		if len(cases) == 0 || slices.ContainsFunc(cases, func(s Source) bool { return !spare[s.Path] }) {
			continue
		}
		quickest := slices.MinFunc(cases, func(a, b Source) int {
			return cmp.Or(cmp.Compare(waits(a), waits(b)), cmp.Compare(len(a.Text), len(b.Text)))
		})
		spare[quickest.Path] = false
	}
}
