package testfiles

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check/source"
	"github.com/landrail/landrail/internal/config"
)

// A Change is the changed paths, and both versions of those that NeedsReading chose.
type Change struct {
	Paths         []string
	Before, After map[string]string
	// Golden holds the Paths that are tests only because tests read them.
	Golden []string
}

// Contents is what a change does, going by what is in its files.
type Contents struct {
	Tests  []string // Edits.Tests less those whose comments alone changed, plus Golden and the files with tests inside
	Checks []string // Edits.Checks less those with a harmless edit
	Code   []string
	// Silenced has each new suppression of a linter or a type checker, with its place.
	Silenced []string
	Weakened []string
	// Disarmed holds the Tests in which a test lost an assertion, or gained a way to give up.
	Disarmed []string
	Tailored []Tailoring
	// FollowsRenames means that the tests only took up the new names of what the code renamed.
	FollowsRenames bool
	// OnlyAdds means that nothing was done to the tests that could change what the old ones find.
	OnlyAdds bool
	// Inseparable holds the new source files with tests inside.
	Inseparable []string
	// OldTests has, for each source file whose own tests changed, the new code with the old tests.
	// NewTests has the reverse.
	OldTests, NewTests map[string]string
}

// NeedsReading reports whether Read looks into a file.
func (e Edits) NeedsReading(file string) bool {
	return source.Known(file) || slices.Contains(e.Tests, file) || slices.Contains(e.Checks, file)
}

// versions are the two sides of a changed file.
type versions struct {
	path          string
	before, after source.File
	had, has      bool
	known, isTest bool
}

func (v versions) testLines() (before, after []string) {
	if v.isTest {
		return v.before.AllLines(), v.after.AllLines()
	}
	return v.before.TestLines(), v.after.TestLines()
}

// sameBut reports whether the text changed, and lines gives the same for both sides.
func (v versions) sameBut(lines func(source.File) []string) bool {
	return v.known && v.had && v.has && v.before.Text != v.after.Text && slices.Equal(lines(v.before), lines(v.after))
}

// Read refines what Sort found in a change's paths.
func (e Edits) Read(change Change, tests Tests) Contents {
	found := Contents{OnlyAdds: true, OldTests: map[string]string{}, NewTests: map[string]string{}}
	files := make([]versions, len(change.Paths))
	gained := map[string]int{}
	for i, file := range change.Paths {
		v := versions{path: file, isTest: tests.Has(file) || slices.Contains(change.Golden, file)}
		before, had := change.Before[file]
		after, has := change.After[file]
		v.had, v.has = had, has
		v.before, v.known = source.Parse(file, before)
		var known bool
		v.after, known = source.Parse(file, after)
		v.known = v.known && known
		files[i] = v
		oldLines, newLines := v.testLines()
		for _, line := range oldLines {
			gained[strings.TrimSpace(line)]--
		}
		for _, line := range newLines {
			gained[strings.TrimSpace(line)]++
		}
	}
	found.FollowsRenames = followsRenames(files)
	for _, v := range files {
		// In a test's data, a comment may be the very thing that is tested.
		isData := v.isTest && !tests.HasCase(v.path) && (!IsSource(v.path) || isFixture(v.path))
		if !isData && v.sameBut(source.File.AllLines) {
			continue
		}
		addsFixture := path.Base(v.path) == "conftest.py" && v.has &&
			compareTests(v.before.AllLines(), v.after.AllLines(), nil).onlyAdds
		if slices.Contains(e.Checks, v.path) && !addsFixture {
			found.Checks = append(found.Checks, v.path)
		}
		if slices.Contains(e.Harness, v.path) {
			found.OnlyAdds = false
		}
		if !v.isTest && !addsFixture && !IsDocument(v.path) && !v.sameBut(source.File.CodeLines) {
			found.Code = append(found.Code, v.path)
			if v.known && IsSource(v.path) && !config.Match(dependencyPaths, v.path) {
				found.Tailored = append(found.Tailored, v.tailorings()...)
			}
		}
		before, after := v.testLines()
		vendored := config.Match(dependencyPaths, v.path)
		if !v.isTest && (vendored || tests != nil && len(tests) == 0 || !v.known || slices.Equal(before, after)) {
			continue
		}
		found.Tests = append(found.Tests, v.path)
		grown := compareTests(before, after, gained)
		found.OnlyAdds = found.OnlyAdds && grown.onlyAdds && v.known && !isData
		if v.known && !isData && !found.FollowsRenames && disarms(before, after, gained) {
			found.Disarmed = append(found.Disarmed, v.path)
		}
		if grown.weakened && v.has && !found.FollowsRenames &&
			(!slices.Contains(change.Golden, v.path) || inDataFolder(v.path)) {
			found.Weakened = append(found.Weakened, v.path)
		}
		switch {
		case v.isTest || !v.has:
		case !v.had:
			found.Inseparable = append(found.Inseparable, v.path)
		case v.sameBut(source.File.CodeLines): // The mixed trees may then be ones that were checked already.
			found.OldTests[v.path], found.NewTests[v.path] = v.before.Text, v.after.Text
		default:
			found.OldTests[v.path], found.NewTests[v.path] = v.after.WithTestsOf(
				v.before,
			), v.before.WithTestsOf(
				v.after,
			)
		}
	}
	found.Silenced = newSuppressions(files)
	return found
}

func isFixture(file string) bool {
	return config.Match([]string{"**/{testdata,fixtures,__fixtures__,__snapshots__,ui,data}/**"}, file)
}

// newSuppressions leaves out each one that the change also removes somewhere, which has only moved.
func newSuppressions(files []versions) (places []string) {
	type placed struct {
		source.Suppression
		path string
	}
	var added []placed
	exact, alike := map[source.Suppression]int{}, map[string]int{}
	for _, v := range files {
		if isFixture(v.path) && v.isTest || config.Match(dependencyPaths, v.path) {
			continue
		}
		for _, old := range v.before.Suppressions() {
			old.Line = 0
			exact[old]++
			alike[old.Text]++
		}
		for _, now := range v.after.Suppressions() {
			added = append(added, placed{now, v.path})
		}
	}
	added = slices.DeleteFunc(added, func(now placed) bool {
		now.Line = 0
		if exact[now.Suppression]--; exact[now.Suppression] < 0 {
			return false
		}
		alike[now.Text]--
		return true
	})
	for _, now := range added {
		if alike[now.Text]--; alike[now.Text] < 0 { // otherwise its line was edited
			places = append(places, fmt.Sprintf("%s:%d (%.60s)", now.path, now.Line, now.Text))
		}
	}
	return places
}
