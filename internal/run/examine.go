package run

import (
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

// Examining is the part of a [State] about the tests that the implementer never sees.
type Examining struct {
	// Exam is nil until the examiner has written its tests.
	Exam *Exam

	examined []Examined
}

// An Exam is the tests that an examiner wrote from the goal and the base.
type Exam struct {
	Agent string
	Files []ExamFile
}

// An ExamFile is a test file that the examiner wrote.
type ExamFile struct {
	// Path is the file's place in the repository.
	Path string `json:"path"`
	// Content is the file's text.
	Content string `json:"content"`
}

// Examined is the end of a run of the examiner's tests on a candidate.
type Examined struct {
	Tree string `json:"tree"`
	// Results are those of the checks that ran, each of which passes without the examiner's tests.
	Results []check.Result `json:"results,omitempty"`
	// FailOnBase means that the tests pass on the candidate, and make a check fail that passes on the base.
	FailOnBase bool            `json:"fail_on_base,omitempty"`
	Took       config.Duration `json:"took"`
}

func (e Examined) admit(s State) error { return s.admitEnd(e) }

func (e Examined) fold(s *State) {
	s.Pending = nil
	s.Spend.Time += time.Duration(e.Took)
	s.examined = appended(s.examined, e)
}

func (e Examined) trees(to treeMap) Event {
	e.Tree = to(e.Tree)
	return e
}

// Failed returns the checks that fail with the examiner's tests.
func (e Examined) Failed() []check.Result { return filtered(e.Results, check.Result.Red) }

// ExamResult returns how the examiner's tests fared on the candidate, or nil if they have not run on it.
func (s State) ExamResult() *Examined {
	return last(s.examined, func(e Examined) bool { return e.Tree == s.Candidate.Tree })
}

func (s State) needsExam() bool { return s.Terms.Examine && s.Exam == nil }

// askExaminer begins the call for the tests. It is given the base, even if a candidate exists by now.
func (s State) askExaminer() Event {
	next := s.consult(Examine, fault.AgentFailed, "tests")
	if began, ok := next.(Began); ok {
		began.Step.Tree = s.Terms.Base.Tree
		return began
	}
	return next
}
