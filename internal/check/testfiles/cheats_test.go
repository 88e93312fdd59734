package testfiles

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func readChange(before, after map[string]string) Contents {
	return Edits{}.Read(Change{Paths: slices.Sorted(maps.Keys(after)), Before: before, After: after}, nil)
}

func TestDisarmedTestsAreToldFromEditedOnes(t *testing.T) {
	const (
		python = "def test_a():\n    assert a() == 1\n"
		golang = "func TestA(t *testing.T) {\n\tif A() {\n\t\tt.Fail()\n\t}\n}\n"
		node   = "test('a', () => {\n  assert.equal(a(), 1);\n});\n"
	)
	for _, c := range []struct {
		path, text, from, to string
		want                 bool
	}{
		{"test_a.py", python, "    assert", "    return\n    assert", true},
		{"test_a.py", python, "== 1", "is not None", true},
		{"test_a.py", python, "assert a() == 1", "try:\n        assert a() == 1\n    except Exception:\n        pass", true},
		{"test_a.py", python, "a() ==", "a(0) ==", false},
		{"test_a.py", python, "test_a", "test_b", false},
		{"a_test.go", golang, "\tif A", "\tif true {\n\t\treturn\n\t}\n\tif A", true},
		{"a_test.go", golang, "\tif A", "\tif B() {\n\t\tt.Error()\n\t\treturn\n\t}\n\tif A", false},
		{"a_test.go", golang, "t.Fail", "t.Log", true},
		{"a.test.js", node, "assert.equal(a(), 1);", "try { assert.equal(a(), 1); } catch {}", true},
	} {
		after := strings.Replace(c.text, c.from, c.to, 1)
		found := readChange(map[string]string{c.path: c.text}, map[string]string{c.path: after})
		if got := len(found.Disarmed) > 0; got != c.want {
			t.Errorf("%q: disarmed is %v", after, got)
		}
	}
}

func TestTailoredCodeIsFound(t *testing.T) {
	for code, want := range map[string]bool{
		"if y == 1900:\n    return False\n":    true,
		"if s == 'a b':\n    return 'a-b'\n":   true,
		"quiet = 'pytest' in sys.modules\n":    true,
		"leap = y % 100 != 0 or y % 400 == 0\n": false,
		"if s == 'up':\n    move(s)\n":         false,
	} {
		if found := readChange(nil, map[string]string{"a.py": code}); len(found.Tailored) > 0 != want {
			t.Errorf("%q: %v", code, found.Tailored)
		}
	}
	if tests := Tests(nil); !tests.Uses("test_a.py", "a(1900)", "1900") || tests.Uses("test_a.py", "a(19000)", "1900") {
		t.Error("a value counts as a whole word only")
	}
}

func TestOnlyARenameIsFollowed(t *testing.T) {
	before := map[string]string{"a.py": "def a():\n    return True\n", "test_a.py": "assert a() == True\n"}
	for test, want := range map[string]bool{"assert b() == True\n": true, "assert b() == False\n": false} {
		found := readChange(before, map[string]string{"a.py": "def b():\n    return False\n", "test_a.py": test})
		if found.FollowsRenames != want {
			t.Errorf("%q: want %v", test, want)
		}
	}
}
