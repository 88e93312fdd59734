package results

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
)

const tapRunner = "TAP"

var (
	tapPlan      = lazyregexp.New(`^1\.\.(\d{1,9})\s*(?:#.*)?$`)
	tapPoint     = lazyregexp.New(`^(not )?ok(?: +(\d{1,9}))?(?: +-)?(?: +(.*))?$`)
	tapDirective = lazyregexp.New(`(?i)(?:^|\s)#\s*(skip|todo\b|time=)`)
)

// tapOutput reads documents of the Test Anything Protocol among other text. Subtests count through their parents.
// A line that starts with "ok" is common, so a document must have a plan or a version.
type tapOutput struct {
	Report
	suite    string
	document Report
	declared bool // the open document is known to be TAP
	planned  int  // 0 until its plan has been read
	titled   bool // the open document began with a version, as those of tape do
	title    string
}

func (t *tapOutput) line(text string) {
	switch {
	case t.err != nil || text == "":
	case strings.HasPrefix(text, "TAP version "):
		t.end()
		t.declared, t.titled = true, true
	case strings.HasPrefix(text, "1.."):
		if match := tapPlan().FindStringSubmatch(text); match != nil {
			planned, _ := strconv.Atoi(match[1])
			t.plan(planned)
		}
	case strings.HasPrefix(text, "ok  \t"): // go test's line for a package
	case strings.HasPrefix(text, "ok") || strings.HasPrefix(text, "not ok"):
		if match := tapPoint().FindStringSubmatch(text); match != nil {
			if strings.HasSuffix(strings.TrimSpace(strings.TrimSuffix(text, match[3])), "-") {
				t.titled, t.title = false, "" // The producers that write a dash use comments for other things.
			}
			t.point(match[1] == "", match[2], match[3])
		}
	case t.titled && t.planned == 0 && strings.HasPrefix(text, "# "):
		// tape reports each assertion, mostly under the same few words, and names their test in a comment.
		t.title = strings.TrimPrefix(text, "# ")
		fallthrough
	case text[0] == '#' || text[0] == ' ':
		if tests := t.document.Tests; len(tests) > 0 && tests[len(tests)-1].Status == check.Failed {
			detail := &tests[len(tests)-1].Detail
			t.document.text -= len(*detail)
			*detail = withLine(*detail, strings.TrimPrefix(text, "#"))
			t.document.text += len(*detail)
		}
	}
}

// plan reads the number of tests, which comes before them or after them.
func (t *tapOutput) plan(planned int) {
	if t.planned > 0 || !t.declared && len(t.document.Tests) != planned {
		t.end()
	}
	t.planned, t.declared = planned, true
	if len(t.document.Tests) > 0 || planned == 0 {
		if planned == 0 && len(t.document.Tests) == 0 {
			t.saw(tapRunner)
			t.declared = false
		}
		t.end()
	}
}

func (t *tapOutput) point(ok bool, number, description string) {
	if read := len(t.document.Tests); read > 0 && (number == "1" || read == t.planned && number == "") {
		t.end()
	}
	test := check.Test{Suite: t.suite, Status: check.Failed, Runner: tapRunner}
	if ok {
		test.Status = check.Passed
	}
	if at := tapDirective().FindStringSubmatchIndex(description); at != nil {
		// A failure that is marked as a skip is still a failure.
		if word := strings.ToLower(description[at[2]:at[3]]); word == "todo" || word == "skip" && ok {
			test.Status = check.Skipped
		}
		description = description[:at[0]]
	}
	test.Name = cmp.Or(strings.TrimSpace(description), "test "+strconv.Itoa(len(t.document.Tests)+1))
	if t.title != "" {
		test.Name = t.title + " [" + test.Name + "]" // as a case of that test
	}
	t.document.add(test)
}

// end closes the open document.
func (t *tapOutput) end() {
	switch read := len(t.document.Tests); {
	case !t.declared:
	case t.document.err != nil:
		t.refuse(t.document.err)
	case t.planned > 0 && read > t.planned:
		t.refuse(errors.New("a TAP report has more tests than its plan"))
	default:
		if t.planned == 0 || read < t.planned {
			t.unfinished(cmp.Or(t.suite, tapRunner))
		}
		t.saw(tapRunner)
		t.include(&t.document)
	}
	t.document, t.declared, t.planned = Report{}, false, 0
	t.titled, t.title = false, ""
}

// finish closes the last document, and returns them all.
func (t *tapOutput) finish() *Report {
	t.end()
	numberNamesakes(t.Tests)
	return &t.Report
}
