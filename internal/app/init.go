package app

import (
	"context"
	"errors"
	"os"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Configure writes the repository's configuration from what is detected, unless there is one.
func (a *App) Configure() (path string, written bool, err error) {
	root, _, err := a.root()
	if err != nil {
		return "", false, err
	}
	if file, err := config.LoadRepo(a.paths, root); err != nil || file.Path != "" {
		return file.Path, false, err
	}
	files := os.DirFS(root)
	return config.Starter{Checks: toolchain.Checks(files), Dependencies: toolchain.Dependencies(files)}.Write(root)
}

// Rehearse runs the checks on the current commit as a run would, with no agent.
// It tells started of each. A check that is red makes the error a fault.
func (a *App) Rehearse(ctx context.Context, started func(command string)) (reports []report.Check, err error) {
	terms, performer, err := a.outsideRun(ctx)
	if err != nil {
		return nil, err
	}
	var red *fault.Error
	performer.Activity = started
	err = performer.Rehearse(ctx, terms, func(i int, result run.CheckResult, output string) {
		check := terms.Checks[i]
		rep := report.Check{
			Name:     check.Name,
			Command:  check.Run,
			Result:   result.Result,
			Base:     result.Result,
			Withheld: result.Withheld,
		}
		if result.Result.Red() {
			rep.Output = output[max(0, len(output)-report.OutputExcerpt):]
		}
		switch {
		case !result.Result.Red():
		case check.Hooks == config.HooksAuto:
			rep.Result = run.Skipped // a run would go on without it
		case result.Result == run.NotStarted || diagnose.Caused(result.Withheld):
			red = fault.New(fault.CheckEnvironment, "`%s` lacks something in the sandbox", check.Run).
				Then("provide it, and run landrail init again")
		case red == nil:
			red = fault.New(fault.ChecksFailed, "`%s` fails on the current commit", check.Run).
				Then("landrail sandbox -- bash")
		}
		reports = append(reports, rep)
	})
	if err = errors.Join(err, performer.Close()); err == nil && red != nil {
		return reports, red
	}
	return reports, err
}
