package testdiff

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/check"
)

// listed reads tests written as "suite:name,suite:name".
func listed(text string) (tests []check.Test) {
	for item := range strings.SplitSeq(text, ",") {
		suite, name, _ := strings.Cut(item, ":")
		tests = append(tests, check.Test{Suite: suite, Name: name, Status: check.Passed})
	}
	return tests
}

func TestGone(t *testing.T) {
	const odd = "    def test_odd(self):\n        self.assertEqual(cal.leap(2023), False)\n"
	const table = "func TestOld(t *testing.T) {\n\tfor _, y := range []int{4, 8} {\n\t\tOld(y)\n\t}\n}\n"
	const titled = "it('adds up', () => {\n  expect(add(1, 2)).toBe(3)\n})\n"
	swap := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	for _, c := range []struct{ name, base, now, before, after, gone string }{
		{"renamed", "T:test_odd", "T:test_common", odd, swap(odd, "odd", "common"), ""},
		{"renamed with CRLF", "T:test_odd", "T:test_common", odd, swap(odd, "odd", "common", "\n", "\r\n"), ""},
		{"moved", "T:test_odd", "U:test_odd", odd, odd, ""},
		{"replaced", "T:test_odd", "T:test_century", odd, swap(odd, "odd", "century", "2023", "1900"), "test_odd"},
		{"replaced elsewhere", "T:test_odd", "U:test_odd", odd, "def test_odd():\n    pass\n", "test_odd"},
		{"hidden beside a new one", "T:test_hidden", "T:test_odd", "", odd, "test_hidden"},
		{"renamed with its function", "p:TestOld,p:TestOld/4", "p:TestNew,p:TestNew/4", table, swap(table, "Old", "New"), ""},
		{"subtests renamed", "p:TestOld/a,p:TestOld/b", "p:TestOld/x,p:TestOld/y", table, table, ""},
		{"subtest dropped", "p:TestOld/a,p:TestOld/b", "p:TestOld/b", table, table, "TestOld/a"},
		{"parameters", "f:test_odd[1-2]", "f:test_odd[one]", odd, odd, ""},
		{"doctest moved down", "d:a.rs - leap (line 3)", "d:a.rs - leap (line 9)", "fn leap() {}", "fn leap() {}", ""},
		{"random", "f:port 4121 opens", "f:port 977 opens", "", "", ""},
		{"group renamed", "f:sum > adds up", "f:add > adds up", titled, titled, ""},
		{"retitled", "f:adds up", "f:sums", titled, swap(titled, "adds up", "sums"), ""},
		{"one of two namesakes", "f:adds up,f:adds up", "f:adds up", titled + titled, titled, "adds up"},
	} {
		sources := Sources{Base: Declarations{}, Now: Declarations{}}
		sources.Base.Read("file", c.before)
		sources.Now.Read("file", c.after)
		match := ByName(listed(c.base), listed(c.now))
		match.FollowRenames(sources)
		var gone []string
		for _, test := range match.Gone {
			gone = append(gone, test.Name)
		}
		if got := strings.Join(gone, ","); got != c.gone {
			t.Errorf("%s: gone = %q, want %q", c.name, got, c.gone)
		}
	}
}

func FuzzDeclarations(f *testing.F) {
	f.Add("it('a', () => {\n  b(1)\n})", "g > a[1]")
	f.Fuzz(func(t *testing.T, text, name string) {
		sources := Sources{Base: Declarations{}, Now: Declarations{}}
		sources.Base.Read("file", text)
		sources.Now.Read("file", text)
		match := ByName([]check.Test{{Name: name}}, []check.Test{{Name: name + "x"}})
		match.FollowRenames(sources)
		if len(match.Pairs)+len(match.Gone) != 1 || len(match.Pairs)+len(match.New) != 1 {
			t.Errorf("a test was lost or doubled: %+v", match)
		}
	})
}
