package step

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/store/vault"
)

// What a reviewer is shown stays within these. Beyond 20 images, or 32 MB, Anthropic's API refuses more requests.
const (
	maxShown      = 20
	maxShownBytes = 12 << 20
)

// ReadScreenshot returns a PNG from a run's folder, if it is still the one that the journal names.
func ReadScreenshot(dir string, log check.Log, open func() (*vault.Vault, error)) ([]byte, error) {
	return readKept(dir, log, open)
}

// readKept returns the content of a file of a run's folder, unsealed, if it is still the one that the journal names.
func readKept(dir string, log check.Log, open func() (*vault.Vault, error)) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(dir, filepath.Base(log.Name)))
	if err != nil {
		return nil, err
	}
	if DescribeCopy(log.Name, data).SHA256 != log.SHA256 {
		return nil, fmt.Errorf("%s has changed since it was taken", filepath.Join(dir, log.Name))
	}
	if filepath.Ext(log.Name) != SealedExt {
		return data, nil
	}
	v, err := open()
	if err != nil {
		return nil, err
	}
	var image bytes.Buffer
	_, err = v.Copy(&image, bytes.NewReader(data))
	return image.Bytes(), err
}

// shownScreenshots returns the candidate's screenshots that go with the pending
// call, and the number that do not. Only a reviewer gets any.
func (p *Performer) shownScreenshots(state run.State) (shown []browser.Shot, unshown int, err error) {
	checks := state.Checks()
	if state.Pending.Kind != run.Review || checks == nil {
		return nil, 0, nil
	}
	sees := runner.SeesImages(state.Terms.Roles.Agent(state.Pending.Agent).Profile)
	attached, size := state.Terms.AttachedImages()
	for _, result := range checks.Results {
		for _, shot := range result.Screenshots {
			if !sees || attached+len(shown) >= maxShown || size > maxShownBytes {
				unshown++
				continue
			}
			image, err := ReadScreenshot(p.deps.Logs, shot.Log, p.deps.Vault)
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
