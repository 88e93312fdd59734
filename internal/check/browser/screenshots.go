package browser

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"

	"github.com/landrail/landrail/internal/config"
)

// maxImage bounds a screenshot, in bytes. In base64 it stays below the 5 MB that Anthropic's API takes.
const maxImage = 3500 << 10

// A frame is one screenshot on the driver's stdout.
type frame struct {
	Scenario int    `json:"scenario"`
	PNG      []byte `json:"png"`
}

// A Shot is a PNG of the page as a scenario left it.
type Shot struct {
	Scenario string
	PNG      []byte
}

// Screenshots keeps the driver's stdout, up to what the check's screenshots can need.
// The code under test shares the driver's sandbox, and may have written any of it.
type Screenshots struct {
	Check config.Browser
	kept  []byte
}

func (s *Screenshots) Write(p []byte) (int, error) {
	room := len(s.Check.Scenarios)*2*maxImage - len(s.kept)
	s.kept = append(s.kept, p[:min(len(p), room)]...)
	return len(p), nil
}

// Shots returns at most one for each scenario, in order. It stops at the first
// thing that is not a whole PNG of its scenario's size, and the error says why.
func (s *Screenshots) Shots() (shots []Shot, err error) {
	next := 0
	for line := range bytes.Lines(s.kept) {
		var got frame
		if json.Unmarshal(line, &got) != nil || !s.Check.Screenshots || got.Scenario < next ||
			got.Scenario >= len(s.Check.Scenarios) {
			return shots, errors.New("the output is not the next scenario's screenshot")
		}
		scenario := s.Check.Scenarios[got.Scenario]
		if err := checkImage(got.PNG, scenario.Viewport); err != nil {
			return shots, fmt.Errorf("the screenshot of %q: %w", scenario.Name, err)
		}
		shots = append(shots, Shot{Scenario: scenario.Name, PNG: got.PNG})
		next = got.Scenario + 1
	}
	return shots, nil
}

func checkImage(data []byte, viewport config.Viewport) error {
	if len(data) > maxImage {
		return fmt.Errorf("it is larger than %d KiB; use a smaller viewport", maxImage>>10)
	}
	header, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return err
	}
	// The size is checked first, because decoding allocates memory for it.
	size := config.Viewport{Width: header.Width, Height: header.Height}
	if size != viewport {
		return fmt.Errorf("it is %s, not %s", size, viewport)
	}
	_, err = png.Decode(bytes.NewReader(data))
	return err
}
