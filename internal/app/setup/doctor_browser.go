package setup

import (
	"context"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox"
)

// examineBrowser starts Chromium in the sandbox and has it read the selectors. It starts no server.
func (svc *Service) examineBrowser(ctx context.Context, setting, root string, checks []config.Check) Examination {
	var trial config.Browser
	for _, check := range checks {
		if runs.UsesBrowser(check) {
			trial.Scenarios = append(trial.Scenarios, check.Browser.Scenarios...)
		}
	}
	chromium, err := browser.Find(svc.Env(), root)
	if err == nil {
		err = svc.tryChromium(ctx, setting, root, chromium, trial)
	}
	return examined("browser", chromium, err)
}

func (svc *Service) tryChromium(ctx context.Context, setting, root, chromium string, trial config.Browser) error {
	backend, err := sandbox.Select(setting, svc.Host(root))
	if err != nil {
		return err
	}
	spec, err := step.Bare(ctx, svc.Env(), svc.Paths(), root)
	if err != nil {
		return err
	}
	if spec, err = browser.Prepare(backend, spec, chromium, trial); err != nil {
		return err
	}
	output := proc.NewTail(report.OutputExcerpt)
	spec.Stderr = output
	exit, err := backend.Run(ctx, spec)
	if err == nil && exit != 0 {
		return fault.New(fault.CheckEnvironment, "%s", strings.TrimSpace(safetext.Text(output.String())))
	}
	return err
}
