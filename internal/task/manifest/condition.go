package manifest

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/landrail/landrail/internal/base/fault"
)

const (
	matchTimeout = time.Second
	maxPattern   = 4096
	// maxBacktracking is in words: enough for a group that repeats through megabytes of output.
	maxBacktracking = 16 << 20
)

// Fires reports whether the parent's outcome and stdout start the task. A
// pattern that runs out of time is an error, and neither answer.
func (t Trigger) Fires(succeeded bool, stdout string) (bool, error) {
	if t.On == "success" && !succeeded || t.On == "failure" && succeeded {
		return false, nil
	}
	source, isPattern := strings.CutPrefix(t.Condition, "regex:")
	if !isPattern {
		return strings.Contains(stdout, strings.TrimPrefix(t.Condition, "contains:")), nil
	}
	pattern, err := compilePattern(source)
	if err != nil {
		return false, err
	}
	matched, err := pattern.MatchString(stdout)
	if err != nil { // not wrapped, since it may quote the output
		return false, fault.New(fault.InvalidInput,
			"the condition %.200q needs more than %s or too much memory on the output of %s",
			t.Condition, matchTimeout, t.Parent).
			Then("simplify the pattern, or use contains:TEXT")
	}
	return matched, nil
}

// Matched returns the first text in stdout that meets the condition, or "" if there is none.
func (t Trigger) Matched(stdout string) string {
	source, isPattern := strings.CutPrefix(t.Condition, "regex:")
	if !isPattern {
		if text := strings.TrimPrefix(t.Condition, "contains:"); strings.Contains(stdout, text) {
			return text
		}
		return ""
	}
	pattern, err := compilePattern(source)
	if err != nil {
		return ""
	}
	match, err := pattern.FindStringMatch(stdout)
	if err != nil || match == nil {
		return ""
	}
	return match.String()
}

func compilePattern(source string) (*regexp2.Regexp, error) {
	if len(source) > maxPattern {
		return nil, fmt.Errorf("the pattern is longer than the limit of %d bytes", maxPattern)
	}
	pattern, err := regexp2.Compile(source, regexp2.ECMAScript, regexp2.OptionMaxBacktrackingStackSize(maxBacktracking))
	if err != nil {
		return nil, fmt.Errorf("not an ECMAScript pattern: %w", err)
	}
	pattern.MatchTimeout = matchTimeout
	return pattern, nil
}

func checkCondition(condition string) error {
	kind, rest, _ := strings.Cut(condition, ":")
	if kind != "contains" && kind != "regex" || strings.TrimSpace(rest) == "" {
		return errors.New("must be contains:TEXT or regex:PATTERN")
	}
	if kind == "regex" {
		_, err := compilePattern(rest)
		return err
	}
	return nil
}
