package probe

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/check"
)

// The limits hold for all the reports of a check together.
const (
	maxReports = 50_000
	maxBytes   = 128 << 20
)

// A Run is all that one runner reported during a check, from however many processes.
type Run struct {
	// Runner is the runner's name, such as `pytest`.
	Runner string
	// Finished is false if the runner, or one of its test files, ended before all its tests had a result.
	Finished bool
	// Tests is empty if the runner found none.
	Tests []check.Test
	// Unfinished names each test file that ended early, or else the runner.
	Unfinished []string
	// Unbuilt names each test file or module that could not be imported.
	Unbuilt []string
}

// Read returns what the helpers wrote to the folder reports, with paths from root, the top of the tested tree.
// If any report is malformed or too large, it returns an error and no tests.
func Read(reports, root string) ([]Run, error) {
	folder, err := os.OpenRoot(reports)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := reportNames(folder)
	if err != nil {
		return nil, err
	}
	var runs []Run
	paths := newTree(root)
	budget := &io.LimitedReader{N: maxBytes}
	for _, name := range names {
		run, err := readReport(folder, name, budget, paths)
		if err != nil {
			return nil, fmt.Errorf("a test runner's report cannot be read: %w", err)
		}
		if run.Runner != "" {
			runs = merge(runs, run)
		}
	}
	// The names of the reports are random. Tests of one suite keep the order in which they ran.
	slices.SortFunc(runs, func(a, b Run) int { return strings.Compare(a.Runner, b.Runner) })
	for i := range runs {
		run := &runs[i]
		slices.SortStableFunc(run.Tests, func(a, b check.Test) int { return strings.Compare(a.Suite, b.Suite) })
		run.Unfinished, run.Unbuilt = distinct(run.Unfinished), distinct(run.Unbuilt)
		run.Finished = len(run.Unfinished) == 0
	}
	return runs, nil
}

func reportNames(folder *os.Root) ([]string, error) {
	dir, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(maxReports + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(names) > maxReports {
		return nil, fmt.Errorf("the test runners wrote more than %d reports", maxReports)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".jsonl") }), nil
}

// readReport reads one file, which the check could have replaced with a link or a pipe.
func readReport(folder *os.Root, name string, budget *io.LimitedReader, paths tree) (Run, error) {
	file, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Run{}, errors.New("it is not a readable file")
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return Run{}, errors.New("it is not a regular file")
	}
	if info.Size() >= budget.N {
		return Run{}, fmt.Errorf("the reports are larger than %d MiB", maxBytes>>20)
	}
	budget.R = file
	return parse(budget, paths)
}

func merge(runs []Run, run Run) []Run {
	i := slices.IndexFunc(runs, func(other Run) bool { return other.Runner == run.Runner })
	if i < 0 {
		return append(runs, run)
	}
	runs[i].Tests = append(runs[i].Tests, run.Tests...)
	runs[i].Unfinished = append(runs[i].Unfinished, run.Unfinished...)
	runs[i].Unbuilt = append(runs[i].Unbuilt, run.Unbuilt...)
	return runs
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
