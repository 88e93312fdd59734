package step

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// maxProbed bounds the fixtures that are read to learn whether reads can be seen.
const maxProbed = 8

// addOpenedFixtures adds to needs the withheld fixtures that passing tests open when they have them, and marks those
// checks in results. A test that skips itself, or loops over no files, passes without having tested anything.
func (p *Performer) addOpenedFixtures(
	ctx context.Context,
	state run.State,
	results []check.Result,
	needs []check.Need,
) (_ []check.Need, err error) {
	var tests []int
	for i, c := range state.Terms.Checks {
		if isDetectedTest(c) && (results[i].Status == check.Passed || results[i].Cured) {
			tests = append(tests, i)
		}
	}
	if len(tests) == 0 || sandbox.Unmounted(p.deps.Sandbox) || p.deps.Sandbox.Name() == "none" {
		return needs, nil
	}
	e := experiment{Performer: p, state: state}
	hidden, err := e.hiddenFixtures(ctx, needs)
	if err != nil {
		return nil, err
	}
	tests = slices.DeleteFunc(tests, func(i int) bool {
		return len(hidden) == 0 || recent(p.unopenedMarker(state.Terms.Checks[i], hidden))
	})
	if len(tests) == 0 {
		return needs, nil
	}
	defer func() { err = errors.Join(err, p.slot.ForgetGenerated()) }()
	var opened []string
	for _, i := range tests {
		names, err := e.opens(ctx, state.Terms.Checks[i], needs, hidden)
		if err != nil {
			return nil, err
		}
		opened, results[i].Cured = append(opened, names...), results[i].Cured || len(names) > 0
	}
	var unopened []check.Need
	for _, fixture := range hidden {
		if slices.Contains(opened, fixture.Name) {
			needs = append(needs, fixture)
		} else {
			unopened = append(unopened, fixture)
		}
	}
	for _, i := range tests {
		marker := p.unopenedMarker(state.Terms.Checks[i], unopened)
		if err := errors.Join(privatefs.Dir(filepath.Dir(marker)), privatefs.WriteFile(marker, nil)); err != nil {
			return nil, err
		}
	}
	return needs, nil
}

func isDetectedTest(c config.Check) bool {
	return c.Language != "" && !onlyLints(c) && (testWord().MatchString(c.Run) || !typesWord().MatchString(c.Run))
}

// hiddenFixtures returns the fixtures that are neither allowed nor among needs.
func (e experiment) hiddenFixtures(ctx context.Context, needs []check.Need) (hidden []check.Need, err error) {
	terms := e.termsWith(needs)
	given := setOf(terms.Allowed)
	fixtures, err := e.slot.Fixtures(ctx, func(v workspace.Version) bool {
		return !given[needOf(check.Fixture, v)] && !config.Match(terms.View.ChecksRead, v.Path) &&
			e.deps.Secrets.String(v.Path) == v.Path
	})
	for _, fixture := range fixtures {
		hidden = append(hidden, needOf(check.Fixture, fixture.Version))
	}
	return hidden, err
}

// unopenedMarker is the file which says that a check has no use for fixtures with this content.
// It expires as a baseline does, so that a test which is added later is noticed.
func (p *Performer) unopenedMarker(c config.Check, fixtures []check.Need) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", c.Dir, c.Run, fixtures))
	return filepath.Join(p.toolchainCache(), "baselines", fmt.Sprintf("unopened-%x", sum))
}

// opens runs a check with needs and the hidden fixtures, and returns those of the latter that it opened.
// It returns none if the check then fails, or if its reads cannot be seen.
func (e experiment) opens(ctx context.Context, c config.Check, needs, hidden []check.Need) ([]string, error) {
	prepared, err := e.prepareTrial(ctx, slices.Concat(needs, hidden), c)
	if prepared == nil {
		return nil, err
	}
	names := check.Names(hidden, check.Fixture)
	probe := func(files []string) (seen bool, err error) {
		spec := prepared.spec
		spec.Args = []string{"/bin/sh", "-c", `for file; do true <"$file"; done`, "sh"}
		for _, name := range files {
			spec.Args = append(spec.Args, filepath.Join(e.state.Terms.Root, name))
		}
		stop := e.slot.WatchOpens(names)
		_, err = e.deps.Sandbox.Run(ctx, spec)
		return len(stop()) > 0, err
	}
	// A sandbox that copies the checkout opens every file itself, and some kernels report no read through a mount.
	if seen, err := probe(nil); seen || err != nil {
		return nil, err
	}
	if seen, err := probe(names[:min(len(names), maxProbed)]); !seen || err != nil {
		return nil, err
	}
	stop := e.slot.WatchOpens(names)
	result, err := e.runTrial(ctx, *prepared)
	opened := stop()
	if err != nil || result.Red() {
		return nil, err
	}
	return opened, nil
}
