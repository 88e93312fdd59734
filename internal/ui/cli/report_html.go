package cli

import (
	"bytes"
	"context"
	"os"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/ui/web"
)

// checkPageName catches `report --html 12`, which would write the latest run to a file named 12.
func (s *session) checkPageName(name string) error {
	switch {
	case name == "" || journal.RunIndex.Has(name):
		return fault.New(fault.Usage, "--html takes the name of a file, not %q", name).
			Then("landrail report RUN --html report.html")
	case name == "-" && s.json:
		return fault.New(fault.Usage, "--html - and --json cannot share stdout").
			Then("landrail report RUN --json --html report.html")
	}
	return nil
}

// writePage touches the file only once the page is whole.
func (s *session) writePage(ctx context.Context, name string, report *report.Report, timeline []report.Moment,
	options web.Options,
) error {
	var page bytes.Buffer
	if err := web.Write(ctx, &page, s.app, report, timeline, options); err != nil {
		return err
	}
	if name == "-" {
		_, err := page.WriteTo(s.stdout)
		return err
	}
	path, err := s.path(name)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		err = privatefs.Fill(file, page.Bytes())
	}
	if err != nil {
		return fault.New(fault.InvalidInput, "cannot write the page: %w", err).
			ThenDo(fault.VerbReport.On(report.ID, "--html").WithInput("FILE"))
	}
	if !s.json {
		s.stdout.line("wrote %s", path)
	}
	return nil
}
