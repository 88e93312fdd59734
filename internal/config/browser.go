package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// Browser is a check that starts a server and tries its pages in Chromium.
type Browser struct {
	// Start is the command that serves the pages. It must stay in the foreground, and listen within five
	// minutes. Required.
	Start string `json:"start"`
	// URL is `http://localhost:PORT` or `http://127.0.0.1:PORT`, with any path. Required.
	URL string `json:"url"`
	// Wait is how long a step waits for the page to be as it expects.
	Wait Duration `json:"wait"`
	// Screenshots takes one at the end of each scenario.
	Screenshots bool `json:"screenshots"`
	// Scenarios are 1 to 20 visits. Each has its own cookies and storage; they share the server, in order.
	Scenarios []Scenario `json:"scenarios"`
}

// Digest covers all that the check does and expects. It is "" for no check.
func (b *Browser) Digest() string {
	if b == nil {
		return ""
	}
	data, _ := json.Marshal(b) // no field can fail
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

// A Scenario is one visit to a page, with no cookies or storage from another.
type Scenario struct {
	// Name is unique in the check. Required.
	Name string `json:"name"`
	// URL is the page to open, by default that of `url`. A status of 400 or more fails, as does a load of over
	// two minutes.
	URL string `json:"url" key:"path"`
	// Viewport is the width by the height, each from 200 to 4000.
	Viewport Viewport `json:"viewport"`
	// Steps are played in order; see browser.md#steps.
	Steps []Step `json:"steps"`
}

// A Viewport is a window's size in CSS pixels.
type Viewport struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// A Step does something to a page, or expects something of it.
type Step struct {
	Verb string `json:"verb"`
	// Target is a CSS selector, or TextTarget and the words to look for.
	Target string `json:"target,omitempty"`
	Text   string `json:"text,omitempty"` // to type
}

// The verbs of a Step.
const (
	Click           = "click"
	Type            = "type"
	Visible         = "visible"
	Hidden          = "hidden"
	NoConsoleErrors = "no_console_errors"
)

// TextTarget starts a target that finds elements by their text.
const TextTarget = "text="

const (
	maxScenarios         = 20
	minPixels, maxPixels = 200, 4000
	defaultStepWait      = Duration(5 * time.Second)
)

func (v Viewport) String() string { return fmt.Sprintf("%dx%d", v.Width, v.Height) }

func (s Step) String() string {
	if s.Verb == Type {
		return fmt.Sprintf("type %q into %s", s.Text, s.Target)
	}
	return strings.TrimSpace(s.Verb + " " + s.Target)
}

// String describes the whole scenario in one line.
func (s Scenario) String() string {
	parts := []string{fmt.Sprintf("%s: open %s at %s", s.Name, s.URL, s.Viewport)}
	for _, step := range s.Steps {
		parts = append(parts, step.String())
	}
	return strings.Join(parts, "; ")
}

func browser(v value) (*Browser, error) {
	b := &Browser{Wait: defaultStepWait, Screenshots: true}
	var site *url.URL
	var scenarios *value // read last, since their paths are relative to the url
	err := fields{
		"start":       into(&b.Start, script),
		"url":         into(&site, loopbackURL),
		"wait":        into(&b.Wait, duration),
		"screenshots": into(&b.Screenshots, boolean),
		"scenarios":   func(item value) error { scenarios = &item; return nil },
	}.read(v)
	switch {
	case err != nil:
		return nil, err
	case b.Start == "":
		return nil, v.errorf("expected a start key with the command that serves the pages")
	case site == nil:
		return nil, v.errorf("expected a url key, such as http://localhost:3000")
	case scenarios == nil:
		return nil, v.errorf("expected a scenarios key")
	}
	b.URL = site.String()
	named := map[string]int{}
	b.Scenarios, err = list(func(item value) (Scenario, error) {
		s, err := scenario(item, site)
		if first, taken := named[s.Name]; err == nil && taken {
			return s, item.errorf("the scenario on line %d is also named %.60q", first, s.Name)
		}
		named[s.Name] = item.Line
		return s, err
	})(*scenarios)
	if n := len(b.Scenarios); err == nil && (n == 0 || n > maxScenarios) {
		err = scenarios.errorf("expected 1 to %d scenarios, found %d", maxScenarios, n)
	}
	return b, err
}

func loopbackURL(v value) (*url.URL, error) {
	text, err := line(v)
	if err != nil {
		return nil, err
	}
	u, err := url.Parse(text)
	loopback := err == nil && slices.Contains([]string{"localhost", "127.0.0.1"}, u.Hostname())
	if loopback && u.Scheme == "http" && u.User == nil {
		if port, err := strconv.ParseUint(u.Port(), 10, 16); err == nil && port > 0 {
			return u, nil
		}
	}
	return nil, v.expected("an http address on localhost or 127.0.0.1 with its port, such as http://localhost:3000")
}

func scenario(v value, site *url.URL) (Scenario, error) {
	s := Scenario{URL: site.String(), Viewport: Viewport{Width: 1280, Height: 720}}
	err := fields{
		"name":     into(&s.Name, line),
		"path":     into(&s.URL, pageOf(site)),
		"viewport": into(&s.Viewport, viewport),
		"steps":    into(&s.Steps, list(step)),
	}.read(v)
	switch {
	case err != nil:
	case s.Name == "":
		err = v.errorf("expected a name key")
	case len(s.Steps) == 0:
		err = v.errorf("the scenario %.60q has no steps", s.Name)
	}
	return s, err
}

func pageOf(site *url.URL) parser[string] {
	return func(v value) (string, error) {
		path, err := line(v)
		if err != nil {
			return "", err
		}
		page, err := site.Parse(path)
		if err != nil || !strings.HasPrefix(path, "/") || page.Host != site.Host {
			return "", v.expected("a path on the server, such as /settings")
		}
		return page.String(), nil
	}
}

func viewport(v value) (Viewport, error) {
	width, height, _ := strings.Cut(v.Value, "x")
	w, _ := strconv.Atoi(width)
	h, _ := strconv.Atoi(height)
	if min(w, h) < minPixels || max(w, h) > maxPixels {
		return Viewport{}, v.expected(
			fmt.Sprintf("a size such as 1280x720, each side from %d to %d", minPixels, maxPixels),
		)
	}
	return Viewport{Width: w, Height: h}, nil
}

func step(v value) (s Step, err error) {
	if v.Kind == yaml.ScalarNode && v.Value == NoConsoleErrors {
		return Step{Verb: NoConsoleErrors}, nil
	}
	if v.Kind != yaml.MappingNode {
		return s, v.expected(`a step: "click: TARGET", "type: {into: TARGET, text: TEXT}", ` +
			`"visible: TARGET", "hidden: TARGET" or ` + NoConsoleErrors)
	}
	verb := func(name string, read reader) reader {
		return func(item value) error {
			if s.Verb != "" {
				return item.errorf("this step is already a %s; start the next with its own -", s.Verb)
			}
			s.Verb = name
			return read(item)
		}
	}
	readTarget := into(&s.Target, target)
	err = fields{
		Click: verb(Click, readTarget), Visible: verb(Visible, readTarget), Hidden: verb(Hidden, readTarget),
		Type: verb(Type, fields{"into": readTarget, "text": into(&s.Text, argument)}.read),
		NoConsoleErrors: func(item value) error {
			return item.errorf("write this step as `- %s`, with no colon", NoConsoleErrors)
		},
	}.read(v)
	switch {
	case err != nil:
	case s.Verb == "":
		err = v.errorf("the step is empty")
	case s.Verb == Type && (s.Target == "" || s.Text == ""):
		err = v.errorf("expected type: {into: TARGET, text: TEXT}")
	}
	return s, err
}

func target(v value) (string, error) {
	if v.null() {
		return "", v.expected("a CSS selector (in quotes, if it starts with #) or text=WORDS")
	}
	text, err := line(v)
	if err == nil && strings.TrimSpace(text) == TextTarget {
		return "", v.expected("words after text=")
	}
	return text, err
}
