package web

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/ui/web/diffview"
)

// templateFiles form one set, so each file defines templates whose names start with its screen's name.
//
//go:embed templates/*.html
var templateFiles embed.FS

// A screen is a whole page: one template inside the layout.
type screen struct {
	// Template is executed with Data, inside <main>.
	Template string
	Data     any
	Title    string
	// Section is the entry of the navigation to mark: "inbox", "history" or "".
	Section string
	// Scripts names the modules in assets to load besides base.js, such as "inbox.js".
	Scripts []string
	// Wide gives the template the window's whole width.
	Wide bool

	status int
}

func parseTemplates() (*template.Template, error) {
	return template.New("").Funcs(templateFuncs()).ParseFS(templateFiles, "templates/*.html")
}

// templateFuncs are the functions that all screens share. What one screen needs is a method of its data.
func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"text":     func(s string) string { return strings.Trim(safetext.Text(s), "\n") },
		"line":     safetext.Line,
		"markdown": markdown,
		"commands": withCommands,
		"visible":  diffview.VisibleName,
		"seconds":  report.Seconds,
		"dollars":  report.Dollars,
		"short":    run.Short,
		"count":    run.Count,
		"ago":      humanize.Time,
		"finding":  report.FindingRow,
		"class": func(severity report.Severity) string {
			return [...]string{
				report.Neutral: "neutral", report.Good: "good", report.Warning: "warning", report.Bad: "bad",
			}[severity]
		},
	}
}

// render answers with a whole page. Nothing is sent if a template fails.
func (r *request) render(page screen) error {
	var body bytes.Buffer
	if err := r.server.templates.ExecuteTemplate(&body, page.Template, page.Data); err != nil {
		return err
	}
	return r.writeTemplate(cmp.Or(page.status, http.StatusOK), "layout", struct {
		screen
		Body template.HTML
	}{page, template.HTML(body.String())})
}

// fragment answers with one template and no layout, for a script to put into a page.
func (r *request) fragment(name string, data any) error {
	return r.writeTemplate(http.StatusOK, name, data)
}

func (r *request) writeTemplate(status int, name string, data any) error {
	var out bytes.Buffer
	if err := r.server.templates.ExecuteTemplate(&out, name, data); err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_, _ = out.WriteTo(r.w) // the browser has gone
	return nil
}
