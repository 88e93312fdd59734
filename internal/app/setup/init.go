package setup

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Configure writes the repository's configuration from what is detected, unless there is one.
func (svc *Service) Configure(ctx context.Context) (path string, written bool, err error) {
	root, _, err := svc.Root()
	if err != nil {
		return "", false, err
	}
	if file, err := config.LoadRepo(svc.Paths(), root); err != nil || file.Path != "" {
		return file.Path, false, err
	}
	starter := config.Starter{Dependencies: toolchain.Dependencies(os.DirFS(root))}
	terms, err := svc.detectedTerms(ctx, root)
	if err != nil {
		return "", false, err
	}
	starter.Checks = terms.Checks
	return starter.Write(root)
}

// detectedTerms returns terms with only the projects and the checks that are detected in the checkout at root.
func (svc *Service) detectedTerms(ctx context.Context, root string) (terms run.Terms, err error) {
	_, plain, err := svc.Root()
	if err != nil {
		return terms, err
	}
	terms = run.Terms{Root: root, Base: repo.Base{Plain: plain, Dirty: true}, Detected: true}
	terms.Projects, terms.Checks, err = svc.Runs.Detect(ctx, terms, "")
	return terms, err
}

// Rehearse runs the checks on the current commit as a run would, with no agent.
// It tells started of each. A check that is red makes the error a fault.
func (svc *Service) Rehearse(ctx context.Context, started func(command string)) (reports []report.Check, err error) {
	terms, performer, err := svc.outsideRun(ctx, started)
	if err != nil {
		return nil, err
	}
	var red *fault.Error
	var later []report.Check
	terms.Checks = slices.DeleteFunc(terms.Checks, func(c config.Check) bool {
		if c.Deferred {
			later = append(later, report.Check{
				Command: c.Run, Dir: c.Dir, Result: check.Skipped, Base: check.Skipped, Unaffected: true,
			})
		}
		return c.Deferred
	})
	results := make([]check.Result, len(terms.Checks))

	err = performer.Rehearse(ctx, terms, func(i int, result check.Result, output string) {
		c := terms.Checks[i]
		results[i] = result
		rep := report.Check{
			Name:     c.Name,
			Command:  c.Run,
			Dir:      c.Dir,
			Result:   result.Status,
			Base:     result.Status,
			Withheld: result.Withheld,
		}
		if result.Red() {
			rep.Output = output[max(0, len(output)-report.OutputExcerpt):]
		}
		switch excuse := (run.State{Terms: terms}).Excuse(i, result, results[:i]); {
		case !result.Red():
		case excuse != "":
			rep.Result, rep.LeftOut = check.Skipped, excuse
		case c.Hooks == config.HooksAuto:
			rep.Result = check.Skipped // a run would go on without it
		case result.Status == check.NotStarted || check.HasCause(result.Withheld):
			red = fault.New(fault.CheckEnvironment, "`%s` lacks something in the sandbox", c.Run).
				Then("provide it, and run landrail init again")
		case red == nil:
			red = fault.New(fault.ChecksFailed, "`%s` fails on the current commit", c.Run).
				Then("landrail sandbox -- bash")
		}
		reports = append(reports, rep)
	})
	reports = append(reports, later...)
	if err = errors.Join(err, performer.Close()); err == nil && red != nil {
		return reports, red
	}
	return reports, err
}

// InitRepo gives the working folder a repository with a first commit, unless it
// has one. Excluded files and dependency folders stay out of that commit.
func (svc *Service) InitRepo(ctx context.Context, interactive bool) error {
	root, _, err := svc.Root()
	if err != nil {
		return err
	}
	file, err := config.LoadRepo(svc.Paths(), root)
	if err != nil {
		return err
	}
	lander := land.Open(svc.Host(root), root, "")
	lander.UserPath(svc.Env().Get("PATH"))
	if interactive {
		lander.Interactive()
	}
	if unborn, err := lander.Init(ctx); !unborn || err != nil {
		return err
	}
	repo, err := svc.Workspace(ctx, run.Terms{Root: root})
	if err != nil {
		return err
	}
	if err := repo.CheckRoot(); err != nil {
		return err
	}
	paths, _, err := repo.Uncommitted(ctx, runs.ViewOf(root, file))
	if err != nil {
		return err
	}
	return lander.FirstCommit(ctx, paths)
}
