package results

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/check"
)

func newCollector(t testing.TB, env ...string) *Collector {
	dir := filepath.Join(t.TempDir(), "with space")
	c, err := New(Site{Dir: dir, Inside: dir, Checkout: t.TempDir()}, env)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// outcome describes in a line what a collector has read.
func outcome(c *Collector) string {
	report, err := c.Finish(func(text string) string { return strings.ReplaceAll(text, "sesame", "***") })
	if err != nil {
		return "not counted"
	}
	var words []string
	for _, test := range report.Tests {
		words = append(words, fmt.Sprintf("%s|%s=%s", test.Suite, test.Name, test.Status))
	}
	for _, suite := range report.Unfinished {
		words = append(words, "unfinished "+suite)
	}
	for _, suite := range report.Unbuilt {
		words = append(words, "unbuilt "+suite)
	}
	return strings.Join(words, "; ")
}

var outputs = [][2]string{
	{"ok\nok then\nrunning 3 tests\n", "not counted"},
	{"1..2\r\nok 1 - sesame\r\nok 2 b # SKIP no\r\n", "|***=passed; |b=skipped"},
	{"ok 1 a\nnot ok 2 a\nnot ok 3 c # TODO\n1..3\n", "|a=passed; |a #2=failed; |c=skipped"},
	{"1..1\nok 1 a\n1..1\nnot ok 1 b", "|a=passed; |b=failed"},
	{"TAP version 13\n# a\nok 1 same\n# b\nok 2 same\n1..2\n# ok\n", "|a [same]=passed; |b [same]=passed"},
	{"TAP version 13\n# Subtest: a\nok 1 - a\n# took 3 ms\nok 2 - b\n1..2\n", "|a=passed; |b=passed"},
	{"1..3\nok 1 a\n", "|a=passed; unfinished TAP"},
	{"1..1\nok 1 a\nok 2 b\n", "not counted"},
	{"1..0 # SKIP\n", ""},
	{"1..300000\n" + strings.Repeat("ok\n", 300000), "not counted"},
	{"ok  \tm\t0.1s\n", "not counted"},
	{"?   \tm\t[no test files]\nFAIL\tm/b [build failed]\n", "unbuilt m/b"},
	{"running 1 test\n.\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n", "not counted"},
	{"   Doc-tests m\nrunning 2 tests\ntest a ... ok\n", "m doctests|a=passed; unfinished m doctests"},
	{"Test project /b\n1/2 Test #1: a ....   Passed    0.00 sec\n", "not counted"},
}

func TestOutput(t *testing.T) {
	for _, tc := range outputs {
		c := newCollector(t)
		_, _ = io.WriteString(c, tc[0])
		if got := outcome(c); got != tc[1] {
			t.Errorf("%.80q: got %.200q, want %q", tc[0], got, tc[1])
		}
	}
}

const junit = `<?xml version="1.0" encoding="ISO-8859-1"?><testsuites><testsuite name="s"><testcase name="a"/>` +
	`<testcase classname="C" name="b"><error message="m">t</error></testcase>` +
	`<testcase name="c"><skipped/></testcase></testsuite></testsuites>`

func TestWrittenReports(t *testing.T) {
	const all = "C|b=failed; s|a=passed; s|c=skipped"
	for name, tc := range map[string]struct{ file, committed, output, want string }{
		"whole":       {file: junit, want: all},
		"with a BOM":  {file: "\uFEFF" + junit, want: all},
		"rewritten":   {file: junit, committed: "<testsuite/>", want: all},
		"a fixture":   {file: junit, committed: junit, want: "not counted"},
		"twice":       {file: junit, output: "1..1\nok 1 a\n", want: all},
		"other XML":   {file: "<coverage>", output: "1..1\nok 1 a\n", want: "|a=passed"},
		"truncated":   {file: junit[:len(junit)-5], output: "1..1\nok 1 z\n", want: "not counted"},
		"deep":        {file: strings.Repeat("<testsuite>", 99) + strings.Repeat("</testsuite>", 99), want: "not counted"},
		"huge":        {file: "<testsuite>" + strings.Repeat("x", maxXMLToken*9/8) + "</testsuite>", want: "not counted"},
		"only counts": {file: `<testsuite failures="1"><testcase name="a"/></testsuite>`, want: "not counted"},
	} {
		c, written := newCollector(t), t.TempDir()
		write(t, written, "r.xml", tc.file)
		write(t, c.site.Checkout, "r.xml", tc.committed)
		_, _ = io.WriteString(c, tc.output)
		c.Inspect(written)
		if got := outcome(c); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func write(t *testing.T, dir, name, text string) {
	file := filepath.Join(dir, name)
	_ = os.MkdirAll(filepath.Dir(file), 0o700)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAStoredListOpens(t *testing.T) {
	data, _ := os.ReadFile("testdata/list-v1.json")
	tests, err := DecodeList(strings.NewReader(string(data)))
	want := check.Test{
		Suite: "example.com/m", Name: "TestA/b", File: "a_test.go", Status: check.Failed, Detail: "got 1", Runner: goRunner,
	}
	if err != nil || len(tests) != 1 || tests[0] != want {
		t.Errorf("got %v, %v", tests, err)
	}
}

func FuzzReaders(f *testing.F) {
	for _, tc := range outputs {
		f.Add(clip(tc[0], 200))
	}
	f.Add(junit)
	f.Add("\x16=== RUN   TestA\nlog\n\x16--- FAIL: TestA (0.00s)\n\x16FAIL\n")
	f.Fuzz(func(t *testing.T, text string) {
		var output outputReaders
		_ = eachLine(strings.NewReader(text), output.line)
		output.cargo.end()
		all := readJUnit(strings.NewReader(text))
		_ = readGoBinary(strings.NewReader(text), "m", true, all)
		_ = readGoBinary(strings.NewReader(text), "m", false, all)
		for _, report := range []*Report{&output.cargo.Report, &output.ctest.Report, output.tap.finish()} {
			all.include(report)
		}
		all.tidy(strings.Clone)
		for _, test := range all.Tests {
			if strings.ContainsAny(test.Suite+test.Name, "\x1b\n") || len(test.Detail) > maxDetail || test.Status == "" {
				t.Fatalf("unsafe test %q", test)
			}
		}
	})
}
