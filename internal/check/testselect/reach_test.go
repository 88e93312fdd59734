package testselect

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/check"
)

type texts = map[string]string

func projectOf(all ...texts) (project Project) {
	merged := texts{}
	for _, files := range all {
		maps.Copy(merged, files)
	}
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		project.Sources = append(project.Sources, Source{Path: name, Text: merged[name]})
	}
	return project
}

var mixedProject = texts{
	"calc.py":      "def add(a, b): return a + b",
	"test_calc.py": "import calc\ndef test_add(): pass",
	"test_slow.py": "import time, unittest\ndef test_wait(): time.sleep(9)",

	"package.json":      `{"name": "sums"}`,
	"lib/sum.js":        "module.exports = 1",
	"test/sum.test.js":  "require('../lib/sum')",
	"test/slow.test.js": "require('node:test'); setTimeout(f, 9)",

	"go.mod":         "module example.com/m",
	"a/a.go":         "package a\nfunc Add() int { return 1 }",
	"a/a_test.go":    "package a\nfunc TestAdd() { Add() }",
	"a/slow_test.go": "package a\nimport \"time\"\nfunc TestSlow() { time.Sleep(9) }",
}

func TestUnrelated(t *testing.T) {
	const slowPy, slowJS, slowGo = "test_slow.py", "test/slow.test.js", "a/slow_test.go"
	for _, c := range []struct {
		name, changed string
		files         texts
		want          string
	}{
		{name: "python", changed: "calc.py", want: slowPy},
		{name: "a data file", changed: "calc.py rates.json"},
		{name: "one file stays for the runner", changed: "new.py", want: slowPy},
		{name: "through a module", changed: "calc.py", files: texts{"mid.py": "import calc", slowPy: "import mid"}},
		{name: "a subprocess", changed: "calc.py", files: texts{slowPy: "import os\nos.system('make demo')"}},
		{name: "a helper's subprocess", changed: "calc.py", files: texts{"h.py": "import subprocess", slowPy: "import h"}},
		{name: "generated data", changed: "calc.py", files: texts{slowPy: "open('out.txt')"}},
		{name: "an unknown library", changed: "calc.py", files: texts{slowPy: "import time, plumbum"}},
		{name: "a fixture", changed: "calc.py", files: texts{"conftest.py": "import calc"}},
		{name: "a test's helper", changed: "calc.py", files: texts{"test_calc.py": "import calc, test_slow"}},
		{name: "a package", changed: "p/x.py", files: texts{
			"p/x.py": "", "p/__init__.py": "from . import x", "p/test_y.py": "", "test_calc.py": "import p",
		}, want: slowPy},

		{name: "node", changed: "lib/sum.js", want: slowJS},
		{name: "the entry point", changed: "lib/sum.js", files: texts{slowJS: "require('..')"}},
		{name: "the package's name", changed: "lib/sum.js", files: texts{slowJS: "import s from 'sums'"}},
		{name: "a bundle", changed: "lib/sum.js", files: texts{slowJS: "require('../dist/all.js')"}},
		{name: "a computed name", changed: "lib/sum.js", files: texts{slowJS: "require('../lib' + name)"}},

		{name: "go", changed: "a/a.go", want: slowGo},
		{name: "init", changed: "a/a.go", files: texts{"a/b.go": "package a\nfunc init() { Add() }"}},
		{name: "a variable's call", changed: "a/a.go", files: texts{"a/b.go": "package a\nvar _ = Add()"}},
		{name: "a method", changed: "a/a.go", files: texts{
			"a/b.go": "package a\ntype T int\nfunc (T) String() { Add() }", slowGo: "package a\nfunc TestS() { print(T(1)) }",
		}},
		{name: "go run", changed: "a/a.go", files: texts{
			slowGo: "package a\nimport \"os/exec\"\nfunc TestS() { exec.Command(\"go\") }",
		}},
		{name: "a shared helper", changed: "a/a.go", files: texts{"a/a_test.go": "package a\nfunc TestA() { Add(); TestSlow() }"}},
		{name: "another package", changed: "a/a.go", files: texts{
			"b/b_test.go": "package b\nimport x \"example.com/m/a\"\nfunc TestB() { x.Add() }",
			"c/c_test.go": "package c\nfunc TestC() {}",
		}, want: slowGo + " c/c_test.go"},

		{name: "a crate", changed: "src/lib.rs", files: texts{"src/lib.rs": "", "tests/slow.rs": ""}},
		{name: "a crate's test", changed: "tests/a.rs", files: texts{"tests/a.rs": "", "tests/slow.rs": ""}, want: "tests/slow.rs"},
	} {
		got := projectOf(mixedProject, c.files).Unrelated(strings.Fields(c.changed))
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: left out %q, want %q", c.name, got, c.want)
		}
	}
}

func TestUnrelatedSeesWhatAChangeRemoved(t *testing.T) {
	project := projectOf(mixedProject)
	project.Others = []Source{{Path: "a/a.go", Text: "package a\nfunc init() {}"}}
	if got := project.Unrelated([]string{"a/a.go"}); got != nil {
		t.Errorf("left out %q", got)
	}
}

func TestBesides(t *testing.T) {
	project := projectOf(mixedProject)
	if got := project.Besides([]check.Test{{Name: "TestAdd/empty"}}); !slices.Equal(got, []string{"a/slow_test.go"}) {
		t.Errorf("left out %q", got)
	}
	if got := project.Besides([]check.Test{{Name: "test_add"}, {Name: "unheard of"}}); got != nil {
		t.Errorf("left out %q, though a test was not found", got)
	}
}
