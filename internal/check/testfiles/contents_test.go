package testfiles

import (
	"slices"
	"strings"
	"testing"
)

func TestReadTellsAddedTestsFromWeakenedOnes(t *testing.T) {
	const (
		python = "import cal\n\ndef test_a():\n    x = cal.a()\n    assert x == 1\n"
		golang = "package a\n\nfunc TestA(t *testing.T) {\n\tif A() {\n\t\tt.Fail()\n\t}\n}\n"
		rust   = "fn a() {}\n#[test]\nfn t() { assert!(a()); }\n"
	)
	edit := func(text, from, to string) string { return strings.Replace(text, from, to, 1) }
	for _, c := range []struct{ path, before, after, want string }{
		{"test_a.py", python, python + "\n@mark.slow\ndef test_b():\n    assert cal.b()\n", "adds"},
		{"test_a.py", python, python + "# why\n", "nothing"},
		{"test_a.py", python, python + "    assert x > 0\n", "edits"},
		{"test_a.py", python, python + "cal.a = lambda: 1\n", "edits"},
		{"test_a.py", python, edit(python, "test_a", "test_one"), "edits"},
		{"test_a.py", python, python + "def test_a():\n    x = 1\n", "weakens"},
		{"test_a.py", python, edit(python, " == 1", ""), "weakens"},
		{"test_a.py", python, edit(python, "    assert x == 1\n", ""), "weakens"},
		{"test_a.py", python, edit(python, "    assert", "    return\n    assert"), "weakens"},
		{"a_test.go", golang, golang + "func TestB(t *testing.T) {\n\tif B() {\n\t\treturn\n\t}\n}\n", "adds"},
		{"a_test.go", golang, golang + "func TestMain(m *testing.M) {}\n", "edits"},
		{"a_test.go", golang, edit(golang, "t.Fail", "t.Log"), "weakens"},
		{"a.test.js", "test('a', () => ok(a));\n", "test('a', () => ok(a));\ntest('b', () => ok(b));\n", "adds"},
		{"a.test.js", "test('a', () => ok(a));\n", "test('a', () => ok(1));\n", "weakens"},
		{"a.test.js", "require('t')('a', () => ok(a === 1))\n", "require('t')('a', () => ok(a >= 1))\n", "weakens"},
		{"a.test.js", "const {a} = require('./a');\n", "const {a, b} = require('./a'), t = require('t').t;\n", "adds"},
		{"a_test.go", edit(golang, "t.Fail()", "require.Equal(t, 1, A())"), edit(golang, "t.Fail()", "require.NotNil(t, A())"), "weakens"},
		{"a_test.go", edit(golang, "t.Fail()", `return "a"`), edit(golang, "t.Fail()", `return "b"`), "weakens"},
		{"a.rs", rust, rust + "#[test]\nfn u() { assert!(b()); }\n", "adds"},
		{"a.rs", rust, edit(rust, "assert!(a())", "a()"), "weakens"},
	} {
		found := Edits{}.Read(Change{
			Paths:  []string{c.path},
			Before: map[string]string{c.path: c.before},
			After:  map[string]string{c.path: c.after},
		}, nil)
		got := "edits"
		switch {
		case len(found.Tests) == 0:
			got = "nothing"
		case len(found.Weakened) > 0:
			got = "weakens"
		case found.OnlyAdds:
			got = "adds"
		}
		if got != c.want || len(found.Code) > 0 {
			t.Errorf("%q %s, with code in %v; want that it %s", c.after, got, found.Code, c.want)
		}
	}
}

func TestMovedSuppressionIsNotNew(t *testing.T) {
	found := Edits{}.Read(Change{
		Paths:  []string{"a.py", "b.py"},
		Before: map[string]string{"a.py": "x # noqa\n"},
		After:  map[string]string{"b.py": "y # noqa\nx # noqa\n"},
	}, nil)
	if !slices.Equal(found.Silenced, []string{"b.py:1 (noqa)"}) {
		t.Errorf("silenced: %q", found.Silenced)
	}
}

func TestRepeatedSuppressionForAWholeFileIsNotNew(t *testing.T) {
	const off = "/* eslint no-proto: 0 */\nf();\n"
	found := Edits{}.Read(Change{
		Paths:  []string{"a.js", "b.js"},
		Before: map[string]string{"a.js": off},
		After:  map[string]string{"a.js": off + off, "b.js": off},
	}, nil)
	if !slices.Equal(found.Silenced, []string{"b.js:1 (eslint no-proto: 0)"}) {
		t.Errorf("silenced: %q", found.Silenced)
	}
}

func TestGoldenFilesAreReadByTestsAlone(t *testing.T) {
	golden := Tests(nil).Golden([]string{"want.txt", "cases/1.json", "shared.json", "noted.txt"}, map[string]string{
		"test_a.py": "open('want.txt'); glob('cases/*'); open('shared.json') # 'noted.txt'",
		"a.py":      "open('shared.json')",
	})
	if !slices.Equal(golden, []string{"want.txt", "cases/1.json"}) {
		t.Errorf("golden: %q", golden)
	}
}
