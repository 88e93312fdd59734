package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

const usualMaxBody = 1 << 20

var errNoSuchPage = errors.New("there is no such page")

// A request is one request that has passed the guard, with the means to answer it.
type request struct {
	*http.Request
	w      http.ResponseWriter
	server *Server
	// ctx ends with a GET. For a POST it never ends, so that closing a tab cannot cut a landing short.
	ctx context.Context
	// app works in the server's folder. It is closed after the handler.
	app *app.App
	// others are the services that in has opened.
	others []*app.App
}

// A reply is the answer to a POST. The page's script shows the notice, and then goes to the address or,
// without one, brings the live parts of the page up to date.
type reply struct {
	Notice string `json:"notice,omitempty"`
	// Go is a path on this server.
	Go    string       `json:"go,omitempty"`
	Error *fault.Error `json:"error,omitempty"`
}

func (s *Server) serveRoute(to route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		s.operations.Add(1)
		defer s.operations.Done()
		r := &request{Request: raw, w: w, server: s, ctx: raw.Context(), app: s.open(s.Dir)}
		defer r.close()
		var err error
		if raw.Method == http.MethodPost {
			r.ctx = context.WithoutCancel(r.ctx)
			defer s.changes.announce()
			err = r.readForm(cmp.Or(to.maxBody, usualMaxBody))
		}
		if err == nil {
			err = to.handle(r)
		}
		if err != nil {
			r.fail(err)
		}
	})
}

// readForm reads a form whole and into memory, so that no handler acts on a part of one
// and no upload is left in a temporary folder.
func (r *request) readForm(limit int64) error {
	r.Body = http.MaxBytesReader(r.w, r.Body, limit)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(limit)
	}
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return fault.New(fault.InvalidInput, "that is more than the %s that can be sent at once",
			humanize.IBytes(uint64(limit))).Then("send less")
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return fault.New(fault.InvalidInput, "the form cannot be read: %w", err).Then("reload the page")
	}
	return nil
}

func (r *request) close() {
	for _, a := range append(r.others, r.app) {
		a.Close()
	}
}

// in returns the services for another absolute folder, such as a run's repository. They are closed after the handler.
func (r *request) in(dir string) *app.App {
	a := r.server.open(dir)
	r.others = append(r.others, a)
	return a
}

// field returns a form's field or a query's parameter, with the line ends that the person typed.
// Browsers send each as CRLF.
func (r *request) field(name string) string {
	return strings.ReplaceAll(r.FormValue(name), "\r\n", "\n")
}

// reply answers a POST that succeeded.
func (r *request) reply(answer reply) error {
	answer.Notice = safetext.Text(answer.Notice)
	return r.json(answer)
}

// outcome answers a POST with the result of an operation on a run. A refusal becomes an error.
func (r *request) outcome(result *report.Report, err error, done string) error {
	switch {
	case err != nil:
		return err
	case result.Refused:
		return result.Fault()
	}
	return r.reply(reply{Notice: strings.Join(append([]string{"#" + result.ID + " " + done}, result.Notices...), "\n")})
}

// json answers with any value.
func (r *request) json(value any) error {
	r.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(r.w).Encode(value)
}

// fail shows an error with its next action: as a page to a person who went to an address, and as JSON to a script.
func (r *request) fail(err error) {
	why := *fault.From(err)
	why.Message, why.Next = safetext.Text(why.Message), safetext.Text(why.Next)
	status := http.StatusConflict
	switch {
	case errors.Is(err, errNoSuchPage):
		status, why.Code = http.StatusNotFound, fault.Usage
	case why.Code == fault.RunNotFound:
		status = http.StatusNotFound
	case why.Code == fault.Usage, why.Code == fault.InvalidInput:
		status = http.StatusBadRequest
	case why.Code == fault.Internal:
		status = http.StatusInternalServerError
	}
	// An error from here on means that the browser has gone.
	if r.Method != http.MethodPost && r.Header.Get("Sec-Fetch-Dest") != "empty" {
		_ = r.render(screen{Template: "failure", Title: "This page cannot be shown", Data: &why, status: status})
		return
	}
	r.w.Header().Set("Content-Type", "application/json")
	r.w.WriteHeader(status)
	_ = r.json(reply{Error: &why})
}
