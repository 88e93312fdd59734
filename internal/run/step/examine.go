package step

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
)

// An exam must fit in the journal and in a reviewer's prompt.
const (
	maxExamFiles = 20
	maxExamBytes = 128 << 10
)

var examStart = lazyregexp.New(`\{\s*"tests"\s*:`)

// examinerPrompt holds nothing that the planner or the implementer wrote, and no result of a candidate.
func (p *Performer) examinerPrompt(ctx context.Context, state run.State) (string, error) {
	state.Plan, state.Exchanges, state.Candidate = nil, nil, run.Candidate{Tree: state.Terms.Base.Tree}
	data, err := p.promptData(ctx, state, nil)
	if err != nil {
		return "", err
	}
	data.MayWrite = p.mayWriteToTest(state)
	return prompt.Render(prompt.Examine, state.Terms.Prompts, data)
}

// parseExam returns the files in the last object of an examiner's answer. The error is worded for the examiner.
func parseExam(answer string) ([]run.ExamFile, error) {
	starts := examStart().FindAllStringIndex(answer, -1)
	if len(starts) == 0 {
		return nil, errors.New(`the answer has no JSON object that starts with "tests"`)
	}
	var object struct {
		Tests []run.ExamFile `json:"tests"`
	}
	if err := json.NewDecoder(strings.NewReader(answer[starts[len(starts)-1][0]:])).Decode(&object); err != nil {
		return nil, fmt.Errorf("the object is not valid: %w", err)
	}
	size := 0
	for _, file := range object.Tests {
		size += len(file.Path) + len(file.Content)
	}
	if len(object.Tests) > maxExamFiles || size > maxExamBytes {
		return nil, fmt.Errorf("give at most %d files, of %d KiB in all", maxExamFiles, maxExamBytes>>10)
	}
	return object.Tests, nil
}

// takeExam returns the new test files in an examiner's answer, and writes them to a log for the person.
func (p *Performer) takeExam(ctx context.Context, state run.State, answer string) (taken []run.ExamFile, err error) {
	offered, err := parseExam(answer)
	if err != nil {
		return nil, err
	}
	base, err := p.deps.Repo.List(state.Terms.Base.Tree)
	if err != nil {
		return nil, err
	}
	used, err := base.Paths(ctx, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	tests, rules := testfiles.Tests(state.Terms.Tests), exclude.New(state.Terms.View.Rules)
	var text strings.Builder
	for _, file := range offered {
		clashes := func(path string) bool {
			return strings.HasPrefix(path+"/", file.Path+"/") || strings.HasPrefix(file.Path, path+"/")
		}
		if !plainPath(file.Path) || p.redacted(file.Path) != file.Path || !tests.Has(file.Path) ||
			rules.Excludes(
				file.Path,
				false,
			) || slices.ContainsFunc(used, clashes) || strings.TrimSpace(file.Content) == "" {
			fmt.Fprintf(&text, "left out, because it is not a new test file: %.200q\n", file.Path)
			continue
		}
		file.Content = p.redacted(file.Content)
		taken, used = append(taken, file), append(used, file.Path)
		fmt.Fprintf(&text, "--- %s\n%s\n", file.Path, file.Content)
	}
	_, err = p.writeLog(state, "-tests"+LogExt, func(log io.Writer) error {
		_, err := io.WriteString(log, p.redacted(text.String()))
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(taken) == 0 {
		return nil, errors.New("none of the files is a new file with a name or a folder that marks it as a test")
	}
	return taken, nil
}

// plainPath reports whether path lies in the repository and has no hidden part, such as .git or .landrail.
func plainPath(path string) bool {
	return fs.ValidPath(path) && !strings.Contains("/"+path, "/.") && !strings.Contains(path, `\`) &&
		!strings.ContainsFunc(path, unicode.IsControl)
}

// runExam runs the examiner's tests on the candidate. If they pass, it runs them on the base
// too, because tests that no check picks up pass on any code.
func (p *Performer) runExam(ctx context.Context, state run.State) (run.Event, error) {
	start := time.Now()
	examined := run.Examined{Tree: state.Pending.Tree}
	var checks []int
	for i, c := range state.Terms.Checks {
		if c.Kind() == config.ShellCheck && !onlyLints(c) && state.Checks().Results[i].Status == check.Passed {
			checks = append(checks, i)
		}
	}
	var err error
	if examined.Results, err = p.checkWithExam(ctx, state, examined.Tree, checks); err != nil {
		return nil, err
	}
	if len(examined.Failed()) == 0 {
		checks = slices.DeleteFunc(checks, func(i int) bool { return state.BaseResult(i) != check.Passed })
		onBase, err := p.checkWithExam(ctx, state, state.Terms.Base.Tree, checks)
		if err != nil {
			return nil, err
		}
		examined.FailOnBase = slices.ContainsFunc(onBase, func(r check.Result) bool { return r.Status == check.Failed })
	}
	examined.Took = since(start)
	return examined, nil
}

// checkWithExam runs some checks on tree with the examiner's files added. The set-up is that of tree
// alone, because its output is kept and could carry the tests to the implementer's own run of the checks.
func (p *Performer) checkWithExam(
	ctx context.Context,
	state run.State,
	tree string,
	checks []int,
) (results []check.Result, err error) {
	if len(checks) == 0 {
		return nil, nil
	}
	if err := p.setUp(ctx, state, tree); err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, file := range state.Exam.Files {
		files[file.Path] = file.Content
	}
	withTests, err := p.deps.Repo.WithFiles(ctx, tree, files)
	if err != nil {
		return nil, err
	}
	checkout, err := p.checkoutForChecks(ctx, state.Run, state.Terms, withTests)
	if err != nil {
		return nil, err
	}
	side := "candidate"
	if tree == state.Terms.Base.Tree {
		side = "base"
	}
	share := max(1, state.Pending.Timeout/config.Duration(4*len(checks))) // a hang must leave time for the review
	for _, i := range checks {
		c := state.Terms.Checks[i]
		c.Timeout = min(cmp.Or(c.Timeout, config.Duration(defaultCheckTimeout)), share,
			mixedGrace+mixedFactor*state.Checks().Results[i].Took)
		result, err := p.runLogged(ctx, state, checkout, toolchain.Candidate, c, fmt.Sprintf("-%s-%02d", side, i+1))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		result.Dir = c.Dir
		results = append(results, result)
	}
	return results, nil
}

// showsExam reports whether the pending call is a review that is given the examiner's tests.
func showsExam(state run.State) bool {
	result := state.ExamResult()
	return state.Pending.Kind == run.Review && result != nil && len(result.Failed()) > 0
}

// describeFailedExam returns the part of a reviewer's prompt about the examiner's tests, or "" unless they failed.
func (p *Performer) describeFailedExam(state run.State) (string, error) {
	if !showsExam(state) {
		return "", nil
	}
	var checks []prompt.Check
	failed := state.ExamResult().Failed()
	for _, result := range failed {
		output, err := Excerpt(p.deps.Logs, result.Log, outputLimit/int64(len(failed)), p.deps.Vault)
		if err != nil {
			return "", err
		}
		checks = append(
			checks,
			prompt.Check{Command: result.Command, Dir: result.Dir, Result: result.Status, Output: output},
		)
	}
	return prompt.FailedExam(state.Exam.Files, checks), nil
}
