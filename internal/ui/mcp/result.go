package mcp

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A runStatus begins every tool's result.
type runStatus struct {
	ID         string        `json:"id"`
	State      run.Status    `json:"state"`
	Assurance  run.Assurance `json:"assurance,omitempty" jsonschema:"how much the checks prove: proven, tested, untested, no_code or suspect"`
	Reason     string        `json:"assurance_reason,omitempty"`
	Code       fault.Code    `json:"code,omitempty"`
	Message    string        `json:"message,omitempty"`
	WaitingFor []question    `json:"waiting_for,omitempty" jsonschema:"questions that hold the run up, and that only the user can answer"`
	Next       string        `json:"next,omitempty" jsonschema:"what the user types in their own terminal; never run it for them"`
}

type question struct {
	Question string `json:"question"`
	Next     string `json:"next"`
}

func statusOf(r *report.Report) runStatus {
	s := runStatus{ID: r.ID, State: r.State, Code: r.Code, Message: r.Message, Next: r.Next}
	s.Assurance, s.Reason = r.Assurance, r.AssuranceReason
	if r.Waits != nil && r.Waits.For != report.WaitConfiguration { // that message quotes the user's configuration
		s.Message = "it waits " + r.Waits.Message
	}
	for _, q := range r.Questions {
		s.WaitingFor = append(s.WaitingFor, question{Question: report.DescribeQuestion(q), Next: q.Command()})
	}
	return s
}

// listedFiles bounds the files in a result, which a host would otherwise cut before its checks and review.
const listedFiles = 100

// A result is the part of a report that is useful to a host's model.
type result struct {
	runStatus
	Done       bool           `json:"done"`
	Kind       run.Kind       `json:"kind"`
	Repository string         `json:"repository"`
	Sandbox    string         `json:"sandbox"`
	Answer     string         `json:"answer,omitempty"`
	Summary    string         `json:"summary,omitempty"`
	Tree       string         `json:"tree,omitempty"`
	Files      []repo.Change  `json:"files,omitempty"`
	MoreFiles  int            `json:"more_files,omitempty" jsonschema:"how many changed files are not listed; get_diff has them all"`
	Checks     []report.Check `json:"checks,omitempty"`
	Tests      string         `json:"tests,omitempty"`
	Review     *report.Review `json:"review,omitempty"`
	Flags      []run.RiskFlag `json:"flags,omitempty"`
	Warnings   []string       `json:"warnings,omitempty"`
	Spend      report.Spend   `json:"spend"`
}

func resultOf(r *report.Report) result {
	out := result{
		runStatus:  statusOf(r),
		Done:       !r.State.AtWork(),
		Kind:       r.Kind,
		Repository: r.Repository,
		Sandbox:    r.Sandbox,
		Answer:     r.Answer,
		Summary:    r.Summary,
		Checks:     r.Checks,
		Tests:      r.Tests,
		Review:     r.Review,
		Flags:      r.Flags,
		Warnings:   r.Warnings,
		Spend:      r.Spend,
	}
	if r.Candidate != nil {
		files := r.Candidate.Files
		listed := min(len(files), listedFiles)
		out.Tree = r.Candidate.Tree
		out.Files = files[:listed]
		out.MoreFiles = len(files) - listed
	}
	return out
}
