package web

import (
	"strconv"

	"github.com/landrail/landrail/internal/app/review"
)

func (s *Server) commentRoutes() []route {
	return []route{
		{pattern: "GET /runs/{id}/comments", handle: serveComments},
		{pattern: "POST /runs/{id}/comments", handle: saveComment},
		{pattern: "POST /runs/{id}/comments/delete", handle: deleteComment},
		{pattern: "POST /runs/{id}/comments/tick", handle: tickFinding},
		{pattern: "POST /runs/{id}/comments/viewed", handle: markViewed},
		{pattern: "POST /runs/{id}/comments/send", handle: sendComments},
	}
}

func serveComments(r *request) error {
	sheet, err := r.app.Review.Sheet(r.ctx, r.PathValue("id"), review.Trees{From: r.field("from"), To: r.field("to")})
	if err != nil {
		return err
	}
	return r.json(sheet)
}

// commentEdit reads a draft from a form. A number that is missing or malformed is 0, which is no line or step.
func commentEdit(r *request) review.Edit {
	number := func(name string) int {
		n, _ := strconv.ParseInt(r.field(name), 10, 32)
		return int(n)
	}
	return review.Edit{
		ID: r.field("id"), Version: number("version"), Writer: r.field("writer"), Text: r.field("text"),
		Place: review.Place{
			Kind: review.Kind(r.field("kind")), Path: r.FormValue("path"), Side: review.Side(r.field("side")),
			Start: number("start"), End: number("end"), Step: number("step"),
		},
		Trees: review.Trees{From: r.field("from"), To: r.field("to")},
		Step:  r.field("step_text"),
	}
}

func saveComment(r *request) error {
	saved, err := r.app.Review.Save(r.ctx, r.PathValue("id"), commentEdit(r))
	if err != nil {
		return err
	}
	return r.json(saved)
}

func deleteComment(r *request) error {
	return r.acknowledge(r.app.Review.Delete(r.ctx, r.PathValue("id"), commentEdit(r)))
}

func tickFinding(r *request) error {
	return r.acknowledge(r.app.Review.Tick(r.ctx, r.PathValue("id"), r.field("id"), r.field("on") == "true"))
}

func markViewed(r *request) error {
	viewed := r.field("on") == "true"
	return r.acknowledge(r.app.Review.MarkViewed(r.ctx, r.PathValue("id"), r.field("to"), r.FormValue("path"), viewed))
}

func sendComments(r *request) error {
	result, err := r.app.Review.Send(r.ctx, r.PathValue("id"))
	return r.outcome(result, err, "continues with your comments")
}

// acknowledge answers a POST whose success needs no words.
func (r *request) acknowledge(err error) error {
	if err != nil {
		return err
	}
	return r.reply(reply{})
}
