package web

import (
	"io"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// maxTryCommand is far more than anyone types, and less than a system takes as one argument.
const maxTryCommand = 16 << 10

func (s *Server) tryRoutes() []route {
	return []route{
		{pattern: "GET /runs/{id}/try", handle: s.showTry},
		{pattern: "GET /runs/{id}/try/output", handle: s.showTryOutput},
		{pattern: "POST /runs/{id}/try", handle: s.startTry},
		{pattern: "POST /runs/{id}/try/stop", handle: s.stopTry},
	}
}

// A tryView is a run's latest try, as the review page shows it.
type tryView struct {
	tryState
	// Candidate is the run's candidate now, and Shown the one on the page that asks.
	Candidate, Shown string
}

func (s *Server) showTry(r *request) error {
	latest := s.tries.of(r.PathValue("id"))
	if latest == nil {
		return r.fragment("try-state", tryView{tryState: tryState{Run: r.PathValue("id")}, Shown: r.field("tree")})
	}
	state, err := r.app.History.Load(r.ctx, r.PathValue("id"))
	if err != nil {
		return err
	}
	return r.fragment("try-state",
		tryView{tryState: latest.snapshot(), Candidate: state.Candidate.Tree, Shown: r.field("tree")})
}

// showTryOutput reads no journal, since a page asks for it often.
func (s *Server) showTryOutput(r *request) error {
	r.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if latest := s.tries.of(r.PathValue("id")); latest != nil {
		_, _ = io.WriteString(r.w, latest.output.String()) // the browser has gone
	}
	return nil
}

// startTry runs the tree that was on the screen, even if the run has a newer candidate by now.
func (s *Server) startTry(r *request) error {
	state, err := r.app.History.Load(r.ctx, r.PathValue("id"))
	if err != nil {
		return err
	}
	command, tree := strings.TrimSpace(r.field("command")), r.field("tree")
	if tree == "" {
		return fault.New(fault.InvalidInput, "the form names no tree to try").Then("reload the page")
	}
	if len(command) > maxTryCommand || safetext.Check(command) != nil {
		return fault.New(fault.InvalidInput, "the command is too long, or holds a control character").
			Then("type it again")
	}
	if err := s.beginTry(tryState{Run: state.Run, Tree: tree, Command: command}); err != nil {
		return err
	}
	return r.reply(reply{})
}

func (s *Server) stopTry(r *request) error {
	// A page that is out of date must not stop a try that it has not shown.
	if latest := s.tries.of(r.PathValue("id")); latest != nil && latest.snapshot().ID == r.field("try") {
		latest.stop()
	}
	return r.reply(reply{})
}
