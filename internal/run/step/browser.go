package step

import (
	"fmt"
	"io"
	"slices"

	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/sandbox"
)

const screenshotExt = ".png"

// What a reviewer is shown stays within these. Beyond 20 images, or 32 MB, Anthropic's API refuses more requests.
const (
	maxShown      = 20
	maxShownBytes = 12 << 20
)

// withBrowser makes the driver a check's program. It enters the folder as shellIn does.
func (p *Performer) withBrowser(spec sandbox.Spec, dir string, check config.Browser) (sandbox.Spec, error) {
	chromium, err := browser.Find(p.Env, spec.Dir)
	if err != nil {
		return spec, err
	}
	spec, err = browser.Prepare(p.Sandbox, spec, chromium, check)
	spec.Args = slices.Concat(
		[]string{"/bin/sh", "-c", `cd -- "$1" || exit 127; shift; exec "$@"`, "sh", dir},
		spec.Args,
	)
	return spec, err
}

// keepScreenshots writes a film's screenshots in the run's folder, and tells the log of any that it refused.
func (p *Performer) keepScreenshots(
	state run.State,
	name string,
	film *browser.Screenshots,
	log io.Writer,
) ([]run.Screenshot, error) {
	shots, refusal := film.Shots()
	if refusal != nil {
		fmt.Fprintf(log, "[landrail kept no further screenshot: %v]\n", refusal)
	}
	var kept []run.Screenshot
	for i, shot := range shots {
		file, err := p.writeLog(state, fmt.Sprintf("%s-%02d%s", name, i+1, screenshotExt), func(file io.Writer) error {
			_, err := file.Write(shot.PNG)
			return err
		})
		if err != nil {
			return nil, err
		}
		kept = append(kept, run.Screenshot{Scenario: shot.Scenario, Log: file})
	}
	return kept, nil
}

// shownScreenshots returns the candidate's screenshots that go with the pending
// call, and the number that do not. Only a reviewer gets any.
func (p *Performer) shownScreenshots(state run.State) (shown []browser.Shot, unshown int, err error) {
	checks := state.Checks()
	if state.Pending.Kind != run.Review || checks == nil {
		return nil, 0, nil
	}
	sees, size := state.Terms.Roles.Agent(state.Pending.Agent).Profile.SeesImages(), 0
	for _, result := range checks.Results {
		for _, shot := range result.Screenshots {
			if !sees || len(shown) == maxShown || size > maxShownBytes {
				unshown++
				continue
			}
			image, err := ReadScreenshot(p.Logs, shot.Log, p.Vault)
			if err != nil {
				return nil, 0, err
			}
			shown, size = append(shown, browser.Shot{Scenario: shot.Scenario, PNG: image}), size+len(image)
		}
	}
	return shown, unshown, nil
}

// describeScreenshots tells the reviewer which images come with its prompt.
func (p *Performer) describeScreenshots(state run.State, data *prompt.Data) error {
	shown, unshown, err := p.shownScreenshots(state)
	for _, shot := range shown {
		data.Screenshots = append(data.Screenshots, shot.Scenario)
	}
	data.Unshown = unshown
	return err
}

func scenariosOf(check config.Check) (lines []string) {
	if check.Browser != nil {
		for _, scenario := range check.Browser.Scenarios {
			lines = append(lines, scenario.String())
		}
	}
	return lines
}
