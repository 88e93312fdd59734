package source

import (
	"slices"
	"strings"
	"testing"
)

func parse(path, text string) File {
	file, _ := Parse(path, text)
	return file
}

func TestOnlyCommentsAreNoCode(t *testing.T) {
	for _, c := range []struct {
		path, before, after string
		same                bool
	}{
		{"a.go", "x := 1\n", "// why\nx := 1 /* so */\n", true},
		{"a.go", "x := 1\n", "\uFEFFx := 1\r\n", true},
		{"a.go", "package a\n", "//go:build never\npackage a\n", false},
		{"a.go", "x := `\n// a\n`", "x := `\n// b\n`", false},
		{"a.go", "// int a;\nimport \"C\"", "// int b;\nimport \"C\"", false},
		{"a_test.go", "// Output:\n// 1\n", "// Output:\n// 2\n", false},
		{"a.py", "def f():\n  '''A'''\n  x\n", "def f():\n  '''B'''\n  x # c\n", true},
		{"a.py", "x = {'k':\n  '''A'''\n}", "x = {'k':\n  '''B'''\n}", false},
		{"a.py", "if a:\n  b\nc\n", "if a:\n  b\n  c\n", false},
		{"a.js", `x = /[//]a/`, `x = /[//]b/`, false},
		{"a.jsx", `<a>http://a</a>`, `<a>http://b</a>`, false},
		{"a.sh", "cat <<EOF\n# a\nEOF\n", "cat <<EOF\n# b\nEOF\n", false},
		{"a.sh", "echo $# a", "echo $# b", false},
		{"a.sh", "#!/bin/sh -e\n", "#!/bin/sh\n", false},
		{"a.yml", "a: |\n  # a\n", "a: |\n  # b\n", false},
		{"a.rs", "fn f<'a>(x: &'a u8) {} // a", "fn f<'a>(x: &'a u8) {} /* /* b */ */", true},
		{"a.rs", "fn f() {}\n", "fn f() {}\n#[cfg(test)]\nmod t { fn g() { '}'; } }\n", true},
		{"a.rs", "fn f() {\n}\n", "fn f() {\n#[cfg(test)]\nexit!();\n}\n", false},
	} {
		if same := slices.Equal(parse(c.path, c.before).CodeLines(), parse(c.path, c.after).CodeLines()); same != c.same {
			t.Errorf("%s: %q and %q have the same code: %v", c.path, c.before, c.after, same)
		}
	}
}

func TestSuppressions(t *testing.T) {
	for text, want := range map[string]string{
		"a.go x() //nolint:errcheck // why":           "nolint:errcheck",
		"a.go x(\"//nolint\") // we avoid //nolint":   "",
		"a.py x # type: ignore[a] # noqa: E1":         "type: ignore[a]|noqa: E1",
		"a.py '''\n# noqa\n'''":                       "",
		"a.ts /* eslint-disable */\n// @ts-ignore\nx": "eslint-disable|@ts-ignore",
		"a.rs #[allow(dead_code)] // #[allow(b)]":     "#[allow(dead_code)]",
		"a.rb x # rubocop:disable Style/A":            "rubocop:disable Style/A",
	} {
		path, text, _ := strings.Cut(text, " ")
		var got []string
		for _, found := range parse(path, text).Suppressions() {
			got = append(got, found.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q has %q", text, got)
		}
	}
}

func TestWithTestsOf(t *testing.T) {
	for path, text := range map[string]string{
		"a.rs": "/// ```\n/// f(TEST);\n/// ```\npub fn f() { CODE }\nmod m {\n  #[test]\n  fn t() { TEST }\n}\n" +
			"#[cfg(test)]\nmod tests { fn u() { TEST } }\n",
		"a.py": "class A:\n  def f(\n    self,\n  ):\n    \"\"\"\n    >>> f()\n    TEST\n    \"\"\"\n    CODE\n",
	} {
		version := func(code, test string) File {
			return parse(path, strings.NewReplacer("CODE", code, "TEST", test).Replace(text))
		}
		mixed, want := parse(path, version("a", "b").WithTestsOf(version("c", "d"))), version("a", "d")
		if strings.Join(strings.Fields(mixed.Text), " ") != strings.Join(strings.Fields(want.Text), " ") {
			t.Errorf("%s became %s", path, mixed.Text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("/// ```\n/// a\n#[test]\nfn a() { r#\"\n", "def f():\n '''>>> a'''\n# noqa\n<<A\n/a/ |\n")
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, lang := range languages {
			path := "a" + strings.Fields(lang.extensions)[0]
			file := parse(path, first)
			if len(file.Masked()) != len(first) {
				t.Errorf("masking %s changed its length", path)
			}
			file.CodeLines()
			file.TestLines()
			file.Suppressions()
			file.WithTestsOf(parse(path, second))
		}
	})
}
