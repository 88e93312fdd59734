package app

import (
	"slices"

	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/config"
)

func usesBrowser(check config.Check) bool { return check.Browser != nil }

// requireChromium refuses browser checks on a machine that has no browser.
func (a *App) requireChromium(root string, checks []config.Check) (err error) {
	if slices.ContainsFunc(checks, usesBrowser) {
		_, err = browser.Find(a.env, root)
	}
	return err
}
