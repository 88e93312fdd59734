package step

import (
	"fmt"
	"io"
	"slices"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

const screenshotExt = ".png"

// A browserRunner starts a check's server and plays its scenarios in Chromium.
type browserRunner struct {
	shellRunner
	shots *browser.Screenshots // collects the driver's stdout
}

// command makes the browser's driver the program. It enters the folder as shellIn does.
func (r browserRunner) command(spec sandbox.Spec, _ io.Writer) (sandbox.Spec, error) {
	chromium, err := browser.Find(r.performer.deps.Env, spec.Dir)
	if err != nil {
		return spec, err
	}
	enter := []string{"/bin/sh", "-c", `cd -- "$1" || exit 127; shift; exec "$@"`, "sh", r.dir(spec)}
	spec.Stdout = r.shots
	spec, err = browser.Prepare(r.performer.deps.Sandbox, spec, chromium, *r.config.Browser)
	spec.Args = slices.Concat(enter, spec.Args)
	return spec, err
}

// saveOutput writes the screenshots in the run's folder, and says in the log why it refused any.
func (r browserRunner) saveOutput(state run.State, name string, result *check.Result, log io.Writer) error {
	shots, refusal := r.shots.Shots()
	if refusal != nil {
		fmt.Fprintf(log, "[landrail kept no further screenshot: %v]\n", refusal)
	}
	for i, shot := range shots {
		suffix := fmt.Sprintf("%s-%02d%s", name, i+1, screenshotExt)
		file, err := r.performer.writeLog(state, suffix, func(file io.Writer) error {
			_, err := file.Write(shot.PNG)
			return err
		})
		if err != nil {
			return err
		}
		result.Screenshots = append(result.Screenshots, check.Screenshot{Scenario: shot.Scenario, Log: file})
	}
	return nil
}

// diagnosable allows no experiment, because the server alone never passes.
func (r browserRunner) diagnosable() (string, bool) { return r.config.Browser.Start, false }

// scenariosOf describes each scenario of a browser check in a line.
func scenariosOf(c config.Check) (lines []string) {
	if c.Kind() == config.BrowserCheck {
		for _, scenario := range c.Browser.Scenarios {
			lines = append(lines, scenario.String())
		}
	}
	return lines
}
