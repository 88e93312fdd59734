package runs

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// checkReadable refuses a `read` path that would show the user's own checkout.
// That has the excluded files, and the checks would test it and not the candidate.
func checkReadable(terms run.Terms) error {
	refuse := func(path, why, where string) error {
		return fault.New(fault.InvalidConfig, "read: %s %s", path, why).Then("remove it from %s", where)
	}
	const showsCheckout = "would show your own checkout in the sandbox, excluded files included"
	for _, path := range terms.Access.For(terms.Checks...).Read {
		if _, err := os.Stat(path); err != nil {
			return refuse(path, "cannot be found on this machine", "read in .landrail/config.yaml, or create it")
		}
		if exposes(path, terms.Root) {
			return refuse(
				path,
				showsCheckout,
				".landrail/config.yaml; checks_read and dependencies name files of the repository",
			)
		}
	}
	for _, one := range terms.Roles.Agents {
		for _, path := range one.Profile.Read {
			if exposes(path, terms.Root) {
				return refuse(path, showsCheckout, "agents."+one.Profile.Name+" in your config.yaml")
			}
		}
	}
	return nil
}

// exposes reports whether mounting path shows any of the checkout at root. A
// folder above the checkout does not, if the private copy covers it there.
func exposes(path, root string) bool {
	source, checkout := proc.Resolved(path), proc.Resolved(root)
	if proc.Within(checkout, source) || proc.Within(root, path) {
		return true
	}
	below, err := filepath.Rel(source, checkout)
	return err == nil && proc.Within(source, checkout) && filepath.Join(path, below) != root
}

// UsesBrowser reports whether a check needs Chromium.
func UsesBrowser(c config.Check) bool { return c.Kind() == config.BrowserCheck }

// requireChromium refuses browser checks on a machine that has no browser.
func (svc *Service) requireChromium(root string, checks []config.Check) (err error) {
	if slices.ContainsFunc(checks, UsesBrowser) {
		_, err = browser.Find(svc.Env(), root)
	}
	return err
}
