// Package testdiff matches the tests that ran on a candidate with those that ran on its base.
package testdiff

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
)

// A Pair is one test on both sides, perhaps under two names.
type Pair struct{ Base, Now check.Test }

// A Match says which tests the two sides share.
type Match struct {
	Pairs []Pair
	// Gone has the tests that only the base reported, and New those that only the candidate did.
	Gone, New []check.Test
}

// Sources are the tests that the changed files declare, before and after the change.
type Sources struct{ Base, Now Declarations }

// Written reports whether the change declares a test that the base's version of those files did not.
func (s Sources) Written(test check.Test) bool {
	return len(s.Now.of(test)) > len(s.Base.of(test))
}

// Declared reports whether the base's version of a changed file declares a test.
func (s Sources) Declared(test check.Test) bool { return len(s.Base.of(test)) > 0 }

// ByName matches the tests that have the same suite and name. A name may occur several times.
func ByName(base, now []check.Test) Match {
	match := Match{Gone: base, New: now}
	match.pairBy(func(test check.Test) string { return test.ID() + "\x00" + string(test.Status) })
	match.pairBy(check.Test.ID)
	return match
}

// FollowRenames also matches the tests whose cases have other names, and those that were renamed or moved.
func (m *Match) FollowRenames(sources Sources) {
	m.pairBy(func(test check.Test) string { return family(test) + "\x00" + string(test.Status) })
	m.pairBy(family)

	renamed := m.renamedFamilies(sources)
	newFamily := func(test check.Test) string {
		if to, found := renamed[family(test)]; found {
			return to
		}
		return family(test)
	}
	m.pairBy(func(test check.Test) string { return newFamily(test) + "\x00" + test.Name[len(stem(test)):] })
	m.pairBy(newFamily)

	// A name that no changed file spells out is computed, and may hold a time, a port or a random number.
	// A new test that the change spells out never stands in for one.
	m.pairSides(
		func(test check.Test) (string, bool) { return test.Suite, len(sources.Base.of(test)) == 0 },
		func(test check.Test) (string, bool) { return test.Suite, len(sources.Now.of(test)) == 0 },
	)
	// So is the suite, if it differs although the test's own name does not.
	m.pairSides(
		func(test check.Test) (string, bool) { return test.Name, len(sources.Base.of(test)) == 0 },
		func(test check.Test) (string, bool) { return test.Name, len(sources.Now.of(test)) == 0 },
	)
}

func (m *Match) pairBy(key func(check.Test) string) {
	always := func(test check.Test) (string, bool) { return key(test), true }
	m.pairSides(always, always)
}

// pairSides pairs, in order, the unmatched tests that have equal keys. A test without a key stays unmatched.
func (m *Match) pairSides(baseKey, nowKey func(check.Test) (string, bool)) {
	if len(m.Gone) == 0 || len(m.New) == 0 {
		return
	}
	waiting := map[string][]int{}
	for i, test := range m.New {
		if key, ok := nowKey(test); ok {
			waiting[key] = append(waiting[key], i)
		}
	}
	taken := make([]bool, len(m.New))
	var gone, added []check.Test
	for _, test := range m.Gone {
		key, ok := baseKey(test)
		if !ok || len(waiting[key]) == 0 {
			gone = append(gone, test)
			continue
		}
		i := waiting[key][0]
		waiting[key], taken[i] = waiting[key][1:], true
		m.Pairs = append(m.Pairs, Pair{Base: test, Now: m.New[i]})
	}
	for i, test := range m.New {
		if !taken[i] {
			added = append(added, test)
		}
	}
	m.Gone, m.New = gone, added
}

// maxCompared bounds the pairs of bodies that are weighed against each other, apart from those of equal names.
const maxCompared = 1 << 20

// renamedFamilies returns the new family of each that is gone and whose body a new one has.
func (m *Match) renamedFamilies(sources Sources) map[string]string {
	type link struct {
		from, to string
		likeness float64
	}
	var links []link
	gone, added := declared(m.Gone, sources.Base), declared(m.New, sources.Now)
	byName := map[string][]declaredFamily{}
	for _, now := range added {
		byName[now.bodies[0].name] = append(byName[now.bodies[0].name], now)
	}
	for _, old := range gone {
		rivals := added
		if len(gone)*len(added) > maxCompared {
			rivals = byName[old.bodies[0].name]
		}
		for _, now := range rivals {
			if likeness := bestLikeness(old.bodies, now.bodies); likeness > 0 {
				links = append(links, link{old.family, now.family, likeness})
			}
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return int((b.likeness - a.likeness) * 1000) })
	renamed, taken := map[string]string{}, map[string]bool{}
	for _, l := range links {
		if _, done := renamed[l.from]; !done && !taken[l.to] {
			renamed[l.from], taken[l.to] = l.to, true
		}
	}
	return renamed
}

type declaredFamily struct {
	family string
	bodies []declaration
}

// declared lists the families of tests that have a declaration.
func declared(tests []check.Test, declarations Declarations) (families []declaredFamily) {
	seen := map[string]bool{}
	for _, test := range tests {
		if key := family(test); !seen[key] {
			seen[key] = true
			if bodies := declarations.of(test); len(bodies) > 0 {
				families = append(families, declaredFamily{key, bodies})
			}
		}
	}
	return families
}

var (
	goSubtest = lazyregexp.New(`^((?:Test|Fuzz|Example)\w*)/`)
	// caseSuffix matches a parameter as pytest and JUnit write it, a subtest of unittest, and a doctest's line.
	caseSuffix = lazyregexp.New(`(?s)(\w)\[.*\]$|(\w)\(.*\)$| \(\w+=.*\)$| \[.*\](?: #\d+)?$| \(line \d+\).*$`)
)

// stem returns the start of a test's name that all the cases of one test function share.
func stem(test check.Test) string {
	if found := goSubtest().FindStringSubmatch(test.Name); found != nil {
		return found[1]
	}
	if found := caseSuffix().FindStringSubmatch(test.Name); found != nil {
		return strings.TrimSuffix(test.Name, found[0]) + found[1] + found[2]
	}
	return test.Name
}

// family identifies the test function that a case belongs to.
func family(test check.Test) string { return test.Suite + "\x00" + stem(test) }
