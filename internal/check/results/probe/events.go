package probe

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
)

// maxLine is more than the helpers write for one event.
const maxLine = 128 << 10

var (
	runners  = []string{"pytest", "unittest", "node --test", "jest", "vitest", "mocha"}
	statuses = []check.Status{check.Passed, check.Failed, check.Skipped}

	errMalformed = errors.New("it is malformed")
)

// An event is one line of a report. A report is written by one process, and begins with `start`.
type event struct {
	// Event is one of these:
	//   - start: Runner has started. File is set if the process runs just that test file.
	//   - test: a test has its result.
	//   - unbuilt: File or Suite could not be imported.
	//   - end: every test has its result.
	//   - stop: the runner has stopped early. A report without a last event means the same.
	//   - cancel: the runner was not asked to run tests.
	//   - unreadable: the helper did not understand the runner.
	Event  string       `json:"event"`
	Runner string       `json:"runner"`
	File   string       `json:"file"`
	Suite  string       `json:"suite"`
	Name   string       `json:"name"`
	Status check.Status `json:"status"`
	Detail string       `json:"detail"`
}

// parse reads one report. The Run has no Runner if the report was cancelled.
func parse(report io.Reader, paths tree) (Run, error) {
	lines := bufio.NewScanner(report)
	lines.Buffer(nil, maxLine)
	var run Run
	var subject string
	for lines.Scan() {
		var e event
		if json.Unmarshal(lines.Bytes(), &e) != nil || (e.Event == "start") != (run.Runner == "") {
			return Run{}, errMalformed
		}
		switch e.Event {
		case "start":
			if !slices.Contains(runners, e.Runner) {
				return Run{}, errMalformed
			}
			run.Runner, subject = e.Runner, cmp.Or(paths.file(e.File), e.Runner)
		case "test":
			if !slices.Contains(statuses, e.Status) {
				return Run{}, errMalformed
			}
			run.Tests = append(run.Tests, e.test(run.Runner, paths))
		case "unbuilt":
			run.Unbuilt = append(run.Unbuilt, cmp.Or(e.Suite, paths.file(e.File), run.Runner))
		case "end":
			run.Finished = true
		case "stop":
		case "cancel":
			return Run{}, nil
		case "unreadable":
			return Run{}, fmt.Errorf("this version of %s reports its tests in an unknown way", run.Runner)
		default:
			return Run{}, errMalformed
		}
	}
	if lines.Err() != nil || run.Runner == "" {
		return Run{}, errMalformed
	}
	if !run.Finished {
		run.Unfinished = []string{subject}
	}
	return run, nil
}

func (e event) test(runner string, paths tree) check.Test {
	file := paths.file(e.File)
	return check.Test{
		Suite:  cmp.Or(e.Suite, file, filepath.Base(cmp.Or(e.File, runner))),
		Name:   cmp.Or(paths.strip(e.Name), "(no name)"),
		File:   file,
		Status: e.Status,
		Detail: paths.strip(e.Detail),
		Runner: runner,
	}
}

// A tree holds the spellings of the tested tree's path. Removing them gives a test the same name in every copy.
type tree []string

func newTree(root string) tree {
	root = filepath.Clean(root)
	if resolved, err := filepath.EvalSymlinks(root); err == nil && resolved != root {
		return tree{resolved, root}
	}
	return tree{root}
}

// file returns path from the tree's root, or nothing for a path outside it.
func (t tree) file(path string) string {
	for _, root := range t {
		if relative, err := filepath.Rel(root, path); err == nil && relative != "." && filepath.IsLocal(relative) {
			return relative
		}
	}
	return ""
}

func (t tree) strip(text string) string {
	for _, root := range t {
		text = strings.ReplaceAll(text, root+"/", "")
	}
	return text
}
