package report

import (
	"path/filepath"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/vault"
)

// outputShown bounds each check's output in Outputs, in bytes.
const outputShown = 256 << 10

// Files reads what runs keep beside the journal. Neither function is called for a run that has not started.
type Files struct {
	Dir   func(run string) string
	Vault func() (*vault.Vault, error)
}

// A CheckOutput is what one check last printed.
type CheckOutput struct {
	Check
	// Text is the output, or the reason why it cannot be read.
	Text string
	// OnBase means that the check has not run on the candidate, so Text is from the base.
	OnBase bool
}

// OutputExcerpt bounds a red check's output in a report, in bytes.
const OutputExcerpt = 3 << 10

func (f Files) checks(s run.State) []Check {
	reports := make([]Check, len(s.Terms.Checks))
	for i, spec := range s.Terms.Checks {
		report := Check{Name: spec.Name, Command: spec.Run, Dir: spec.Dir, Result: notRun, Base: notRun}
		report.LeftOut = s.LeftOut(i)
		var decisive check.Result
		if s.Baseline != nil {
			report.BaseCached = s.Baseline.Cached
			report.Base = s.BaseResult(i)
			if report.Base.Red() {
				base := s.Baseline.Results[i]
				report.Withheld = base.Withheld
				if base.Status == check.NotStarted || base.Idle || check.HasCause(base.Withheld) {
					decisive = base
				}
			}
		}
		if checks := s.Checks(); checks != nil {
			decisive, report.Result = checks.Results[i], checks.Results[i].Status
			report.SetupFailed = decisive.Setup && decisive.Red()
			report.Tests, report.Uncounted = testCounts(decisive.Tests), decisive.Uncounted
			report.Screenshots = f.screenshots(s.Run, decisive)
			if decisive.Unrun != "" || decisive.Status == check.Passed {
				report.Withheld = decisive.Withheld
			}
		}
		if (decisive.Red() || decisive.Unrun != "") && decisive.Log.Name != "" {
			// The error is dropped, since a lost log must not hide the run.
			report.Output, _ = step.Excerpt(f.Dir(s.Run), decisive.Log, OutputExcerpt, f.Vault)
		}
		idle := report.Result == check.Skipped || report.Result == notRun && spec.Deferred
		report.Unaffected = spec.Language != "" && idle && report.LeftOut == ""
		reports[i] = report
	}
	return reports
}

func (f Files) screenshots(run string, result check.Result) (shots []Screenshot) {
	for _, shot := range result.Screenshots {
		shots = append(
			shots,
			Screenshot{
				Scenario: shot.Scenario,
				Path:     filepath.Join(f.Dir(run), filepath.Base(shot.Name)),
				SHA256:   shot.SHA256,
			},
		)
	}
	return shots
}

// Outputs returns the output of each of a run's checks, passed ones too.
func (f Files) Outputs(state run.State) (outputs []CheckOutput) {
	for i, report := range f.checks(state) {
		output := CheckOutput{Check: report}
		var log check.Log
		if checks := state.Checks(); checks != nil {
			log = checks.Results[i].Log
		} else if base := state.Baseline; base != nil && !base.Cached && i < len(base.Results) {
			log, output.OnBase = base.Results[i].Log, true
		}
		if log.Name != "" {
			var err error
			output.Text, err = step.Excerpt(f.Dir(state.Run), log, outputShown, f.Vault)
			if err != nil {
				output.Text = "[landrail cannot read the output: " + err.Error() + "]"
			}
		}
		outputs = append(outputs, output)
	}
	return outputs
}

// Screenshot returns the PNG, after checking its digest and unsealing it.
func (f Files) Screenshot(shot Screenshot) ([]byte, error) {
	return step.ReadScreenshot(
		filepath.Dir(shot.Path),
		check.Log{Name: filepath.Base(shot.Path), SHA256: shot.SHA256},
		f.Vault,
	)
}
