package results

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/ianaindex"

	"github.com/landrail/landrail/internal/check"
)

const (
	junitRunner = "JUnit XML"
	// The decoder keeps a whole token, and the name of every open element.
	maxXMLToken = 16 << 20
	maxXMLDepth = 32
)

var errMalformedJUnit = errors.New("a JUnit report is malformed or cut short")

// A junitFile reads one file of JUnit XML.
type junitFile struct {
	Report
	suites   []string
	test     *check.Test
	failing  bool // inside a failure or an error
	depth    int
	declared int // the most failures that any suite says it has
}

// readJUnit returns an empty report for XML of another kind.
func readJUnit(from io.Reader) *Report {
	var j junitFile
	token := &io.LimitedReader{R: from}
	decoder := xml.NewDecoder(bufio.NewReader(token))
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		encoding, err := ianaindex.IANA.Encoding(name)
		if err != nil || encoding == nil {
			return input, nil
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	for j.err == nil {
		token.N = maxXMLToken
		next, err := decoder.Token()
		switch {
		case err != nil && len(j.Runners) == 0:
			return &j.Report
		case token.N == 0 || decoder.InputOffset() > maxReportBytes:
			j.refuse(errTooLarge)
		case err != nil:
			j.refuse(errMalformedJUnit)
		}
		switch next := next.(type) {
		case xml.StartElement:
			if name := next.Name.Local; j.depth == 0 && name != "testsuites" && name != "testsuite" {
				return &j.Report
			}
			j.start(next)
		case xml.CharData:
			if j.failing {
				j.describe(string(next[:min(len(next), maxLine)]))
			}
		case xml.EndElement:
			if j.close(next.Name.Local); j.depth == 0 {
				return j.finish()
			}
		}
	}
	return &j.Report
}

func (j *junitFile) start(element xml.StartElement) {
	j.saw(junitRunner)
	if j.depth++; j.depth > maxXMLDepth {
		j.refuse(errMalformedJUnit)
	}
	attribute := func(name string) string {
		for _, attr := range element.Attr {
			if attr.Name.Local == name {
				return strings.Clone(clip(attr.Value, maxLine))
			}
		}
		return ""
	}
	switch name := element.Name.Local; {
	case name == "testsuite" || name == "testsuites":
		j.suites = append(j.suites, attribute("name"))
		failures, _ := strconv.Atoi(attribute("failures"))
		errs, _ := strconv.Atoi(attribute("errors"))
		j.declared = max(j.declared, failures, errs)
	case name == "testcase":
		j.failing = false
		j.test = &check.Test{
			Suite:  cmp.Or(attribute("classname"), j.suites[len(j.suites)-1]),
			Name:   attribute("name"),
			Status: check.Passed,
			Runner: junitRunner,
		}
		if file := attribute("file"); filepath.IsLocal(file) {
			j.test.File = file
		}
		if status := attribute("status"); status == "notrun" || status == "disabled" || status == "skipped" {
			j.test.Status = check.Skipped
		}
	case j.test == nil:
	case name == "failure" || name == "error":
		j.test.Status, j.failing = check.Failed, true
		j.describe(attribute("message"))
	case name == "skipped" && j.test.Status != check.Failed:
		j.test.Status = check.Skipped
	}
}

func (j *junitFile) describe(text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		j.test.Detail = withLine(j.test.Detail, line)
	}
}

func (j *junitFile) close(name string) {
	j.depth--
	j.failing = false
	switch {
	case name == "testsuite" || name == "testsuites":
		j.suites = j.suites[:len(j.suites)-1]
	case name == "testcase" && j.test != nil:
		j.add(*j.test)
		j.test = nil
	}
}

func (j *junitFile) finish() *Report {
	if j.declared > 0 && j.Counts().Failed == 0 {
		j.refuse(errors.New("a JUnit report counts failures that it does not name"))
	}
	numberNamesakes(j.Tests)
	return &j.Report
}
