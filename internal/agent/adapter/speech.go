package adapter

import (
	"cmp"

	"github.com/landrail/landrail/internal/agent"
)

// A speech joins the pieces in which a CLI streams what the model says.
type speech struct {
	activity func(string)
	text     []byte
	cut      bool
}

func (s *speech) add(piece string) {
	s.cut = s.cut || len(s.text)+len(piece) > maxStdout
	if !s.cut {
		s.text = append(s.text, piece...)
	}
}

// toolCall drops what was said so far, which was not the answer.
func (s *speech) toolCall(call string) {
	s.activity(string(s.text))
	s.activity(call)
	s.text, s.cut = s.text[:0], false
}

// answer completes the report of a call that ended well.
func (s *speech) answer(report Report) Report {
	if s.cut {
		report.Failure = &agent.Failure{Class: agent.Other, Message: "the answer is too long to read"}
	} else {
		report.Answer = string(s.text)
	}
	return report
}

// toolInput holds the argument that best describes a call, under each CLI's name for it.
type toolInput struct {
	Command   string `json:"command"`
	Pattern   string `json:"pattern"`
	Path      string `json:"path"`
	SnakePath string `json:"file_path"`
	CamelPath string `json:"filePath"`
}

func (i toolInput) describe(tool string) string {
	return tool + " " + cmp.Or(i.Command, i.Pattern, i.Path, i.SnakePath, i.CamelPath)
}
