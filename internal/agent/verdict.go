package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// The values of a Verdict's Verdict and of a Finding's Severity.
const (
	Pass = "pass"
	Fail = "fail"

	Blocker = "blocker"
	Note    = "note"
)

// A Verdict is a reviewer's answer. It fails exactly when it has a blocker.
type Verdict struct {
	Verdict  string    `json:"verdict"`
	Summary  string    `json:"summary"`
	Findings []Finding `json:"findings"`
}

// A Finding is one thing that a reviewer noticed.
type Finding struct {
	// ID is a name that stays the same from one round of a run to the next.
	ID string `json:"id,omitempty"`
	// Severity is `blocker` or `note`.
	Severity string `json:"severity"`
	// Path is the file that the finding is about.
	Path string `json:"path,omitempty"`
	// Line is the line in that file.
	Line int `json:"line,omitempty"`
	// ReportedBy names the reviewers that reported it, if there were several; see reviewers.md.
	ReportedBy string `json:"reported_by,omitempty"`
	// Message is the finding in words.
	Message string `json:"message"`
}

// Blocks reports whether the finding keeps the change from passing.
func (f Finding) Blocks() bool { return f.Severity == Blocker }

// maxPasses bounds how often an answer is read over in the search for objects.
const maxPasses = 16

var (
	objectStart = lazyregexp.New(`\{\s*"`)
	verdictKey  = lazyregexp.New(`(?i)"verdict"\s*:`)
	blockerPair = lazyregexp.New(`(?i)"severity"\s*:\s*"blocker"`)
	// dissent is an attempt at another verdict, in JSON that is broken or in none.
	dissent = lazyregexp.New(`(?i)"verdict"\s*:|verdict\W{1,8}fail|severity\W{1,8}blocker`)
)

// ParseVerdict finds the verdict in a reviewer's answer: bare, fenced or among
// prose. Any valid fail decides, with the findings of every valid fail. A pass
// stands only if nothing else in the answer looks like another verdict, so that
// an echoed example cannot outvote the real one. The error is worded for the
// reviewer. It takes time linear in the answer.
func ParseVerdict(answer string) (Verdict, error) {
	objects, prose, err := findObjects(answer, verdictKey())
	if err != nil {
		return Verdict{}, err
	}
	var passed, failed Verdict
	var problem error
	seen := map[Finding]bool{}
	for _, object := range objects {
		var v Verdict
		err := json.Unmarshal([]byte(object), &v)
		if err != nil {
			err = wrongType(err)
		} else {
			err = v.check(object)
		}
		switch {
		case v.Summary == "…" && v.Verdict == Pass: // the format's example, echoed
		case err != nil:
			problem = err
		case v.Verdict == Pass:
			passed = v
		default:
			failed.Verdict, failed.Summary = Fail, v.Summary
			for _, finding := range v.Findings {
				if !seen[finding] {
					seen[finding] = true
					failed.Findings = append(failed.Findings, finding)
				}
			}
		}
	}
	switch {
	case failed.Verdict != "":
		return failed, nil
	case problem != nil:
		return Verdict{}, problem
	case dissent().MatchString(prose):
		return Verdict{}, errors.New(
			"the answer has a verdict that is not one valid JSON object; give exactly one, as valid JSON",
		)
	case passed.Verdict == "":
		return Verdict{}, errors.New(`the answer has no JSON object with a "verdict" and a summary of your own`)
	}
	passed.Findings = append([]Finding{}, passed.Findings...)
	return passed, nil
}

// findObjects splits an answer into the JSON objects that have key, and all
// the rest.
func findObjects(answer string, key *regexp.Regexp) (objects []string, rest string, err error) {
	var prose strings.Builder
	budget := maxPasses*len(answer) + 1<<10
	for {
		at := objectStart().FindStringIndex(answer)
		if at == nil {
			return objects, prose.String() + answer, nil
		}
		prose.WriteString(answer[:at[0]])
		answer = answer[at[0]:]

		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(answer)).Decode(&object)
		if err != nil {
			// A real object may start inside the broken one, so that text is read again.
			read := len(answer)
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				read = int(syntax.Offset)
			}
			budget -= read
			if budget < 0 {
				return nil, "", errors.New(
					"the answer has too much broken JSON; give only the object that was asked for",
				)
			}
			object = json.RawMessage("{")
		}
		if key.Match(object) {
			objects = append(objects, string(object))
		} else {
			prose.Write(object)
		}
		answer = answer[len(object):]
	}
}

// check takes the object's text too, since decoding hides a repeated or nested key.
func (v Verdict) check(object string) error {
	for _, finding := range v.Findings {
		if finding.Severity != Blocker && finding.Severity != Note {
			return fmt.Errorf(`a finding's "severity" is %.40q; it must be "blocker" or "note"`, finding.Severity)
		}
		if strings.TrimSpace(finding.Message) == "" {
			return errors.New(`a finding has no "message"`)
		}
	}
	blocked := slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Severity == Blocker })
	switch {
	case v.Verdict != Pass && v.Verdict != Fail:
		return fmt.Errorf(`the outermost object's "verdict" is %.40q; it must be "pass" or "fail"`, v.Verdict)
	case v.Verdict == Fail && !blocked:
		return errors.New(`a "fail" needs a finding whose "severity" is "blocker"`)
	case v.Verdict == Pass && (blocked || blockerPair().MatchString(object)):
		return errors.New(`a "pass" cannot have a finding whose "severity" is "blocker"`)
	case v.Verdict == Pass && len(verdictKey().FindAllStringIndex(object, 2)) > 1:
		return errors.New(`the object has more than one "verdict"`)
	}
	return nil
}

func wrongType(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be this JSON value: %.40s", wrong.Field, wrong.Value)
	}
	return err
}
