package results

import (
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
)

const (
	goRunner = "go test"
	// goFrame starts each line of the testing package's own under -test.v=test2json.
	goFrame = "\x16"
)

var (
	goResult  = lazyregexp.New(`--- (PASS|FAIL|SKIP): (\S+) \(\d`)
	goPackage = lazyregexp.New(`^(ok  |FAIL|\?   )\t(\S+)[\t ](\d+\.\d+s|\(cached\)|\[[a-z ]+\])`)

	goStatuses = map[string]check.Status{"PASS": check.Passed, "FAIL": check.Failed, "SKIP": check.Skipped}
)

// goSummary reads the line that go test prints for each package. It tells of the packages that have no test binary.
type goSummary struct {
	Report
	ranBinary bool
}

func (g *goSummary) line(text string) {
	if len(text) < 5 || text[4] != '\t' {
		return
	}
	match := goPackage().FindStringSubmatch(text)
	if match == nil {
		return
	}
	g.saw(goRunner)
	switch match[3] {
	case "[build failed]", "[setup failed]":
		g.unbuilt(match[2])
	case "[no test files]":
	default:
		g.ranBinary = true
	}
}

// readGoReports reads the folder that shims/go-test-binary leaves in dir for each test binary.
func readGoReports(root *os.Root, dir string) *Report {
	report := &Report{}
	folder, err := root.OpenRoot(dir)
	if err != nil {
		report.refuse(errors.New("the check removed the reports of go test"))
		return report
	}
	defer folder.Close()
	names, err := reportNames(folder)
	report.refuse(err)
	for _, name := range names {
		if report.err == nil {
			report.refuse(readGoReport(folder, name, report))
		}
	}
	return report
}

func readGoReport(root *os.Root, dir string, report *Report) error {
	about, err := readSmall(root, path.Join(dir, "package"))
	if err != nil {
		return err
	}
	mode, rest, _ := strings.Cut(about, "\n")
	below, module, _ := strings.Cut(rest, "\n")
	if status, err := readSmall(root, path.Join(dir, "status")); err != nil || status == "" {
		return errors.New("a report of go test is cut short")
	}
	output, err := openReport(root, path.Join(dir, "output"))
	if err != nil {
		return err
	}
	defer output.Close()
	return readGoBinary(output, modfile.ModulePath([]byte(module))+below, mode != "plain", report)
}

// A goBinary reads the verbose output of one test binary.
type goBinary struct {
	report  *Report
	suite   string
	framed  bool
	running map[string]string // what each test that has no result yet has printed
	held    int               // the size of running
	current string
	ended   bool
}

func readGoBinary(output io.Reader, suite string, framed bool, report *Report) error {
	g := goBinary{report: report, suite: suite, framed: framed, running: map[string]string{}}
	report.saw(goRunner)
	if err := eachLine(output, g.line); err != nil {
		return err
	}
	if !g.ended || len(g.running) > 0 {
		report.unfinished(suite)
	}
	for _, name := range slices.Sorted(maps.Keys(g.running)) {
		// The others were waiting for their turn, or were cut off by this one's crash.
		if name == g.current || strings.HasPrefix(g.current, name+"/") {
			g.running[name] = withLine(g.running[name], "the test binary ended during this test")
			g.finish(name, check.Failed)
		}
	}
	return nil
}

func (g *goBinary) line(text string) {
	if g.report.err != nil {
		return
	}
	own := text
	if g.framed {
		_, own, _ = strings.Cut(text, goFrame)
	}
	switch {
	case own == "PASS" || own == "FAIL":
		g.ended = true
	case strings.HasPrefix(own, "=== ") || !g.framed && strings.Contains(own, "=== RUN   ") && own[0] != ' ':
		_, rest, _ := strings.Cut(own, "=== ")
		g.turn(strings.Fields("=== " + rest))
	case strings.Contains(own, "--- "):
		if match := goResult().FindStringSubmatch(own); match != nil {
			g.finish(match[2], goStatuses[match[1]])
		}
	default:
		if detail, running := g.running[g.current]; running {
			g.hold(g.current, withLine(detail, text))
		}
	}
}

// turn reads a line such as "=== RUN TestName", which says whose output follows.
func (g *goBinary) turn(words []string) {
	if g.current = ""; len(words) < 3 || words[1] == "PAUSE" {
		return
	}
	if g.current = words[2]; words[1] == "RUN" {
		g.ended = false
		g.held += len(g.current)
		g.hold(strings.Clone(g.current), "")
	}
}

func (g *goBinary) hold(name, detail string) {
	g.held += len(detail) - len(g.running[name])
	if g.running[name] = detail; g.held > maxText || len(g.running) > maxTests {
		g.report.refuse(errTooMany)
	}
}

// finish ignores the result of a test that did not start, which a test has quoted.
func (g *goBinary) finish(name string, status check.Status) {
	detail, running := g.running[name]
	if !running {
		return
	}
	delete(g.running, name)
	g.held -= len(name) + len(detail)
	g.report.add(check.Test{Suite: g.suite, Name: name, Status: status, Detail: detail, Runner: goRunner})
}
