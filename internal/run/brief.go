package run

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// A Brief is what lists need in order to place a run and to name its state. It follows from the run's own
// events alone, and has no text of a person's or an agent's.
type Brief struct {
	Status    Status    `json:"status"`
	Asks      Request   `json:"asks,omitempty"`
	Assurance Assurance `json:"assurance,omitempty"`
	// Flags are the codes of the candidate's flags.
	Flags []string `json:"flags,omitempty"`
	// Lines is how many lines the candidate adds and removes.
	Lines      int    `json:"lines,omitempty"`
	Unattended bool   `json:"unattended,omitempty"`
	On         string `json:"on,omitempty"`
	// Race has the rivals in the order in which they were named.
	Race []string `json:"race,omitempty"`
	// Scores rank a rival: of two, the one that is lower at the first difference is ahead.
	Scores []int `json:"scores,omitempty"`
}

// A Request is what a run that has halted asks of a person.
type Request string

// The requests.
const (
	AsksAllowance Request = "allowance"
	AsksAnswer    Request = "answer"
	AsksFailover  Request = "failover"
	AsksApproval  Request = "approval"
)

// Asks returns the run's request, or "" if it has none of them.
func (s State) Asks() Request {
	switch {
	case len(s.Needs()) > 0:
		return AsksAllowance
	case s.OpenQuestion() != nil:
		return AsksAnswer
	case s.Failure != nil:
		return AsksFailover
	case len(s.Choices()) > 0:
		return AsksApproval
	}
	return ""
}

// Brief returns the run's brief.
func (s State) Brief() Brief {
	brief := Brief{
		Status:     s.Status,
		Asks:       s.Asks(),
		Lines:      s.changedLines(),
		Unattended: s.Unattended,
		On:         s.Terms.On,
		Race:       s.Terms.Race,
	}
	brief.Assurance, _ = s.Assurance()
	for _, flag := range s.Flags() {
		brief.Flags = append(brief.Flags, flag.Code)
	}
	if len(s.Terms.Race) > 0 {
		for _, c := range criteria {
			brief.Scores = append(brief.Scores, c.score(s))
		}
	}
	return brief
}

// Stamp identifies what a halted run puts before a person. It changes when the run does any more work, or
// asks something else. A request that was refused leaves it as it is.
func (s State) Stamp() string {
	asked, _ := json.Marshal([]any{ // plain data always encodes
		s.Run, s.Status, s.Steps, s.Fault, s.Plan, s.Candidate.Tree,
		s.Choices(), s.Needs(), s.OpenQuestion(), len(s.Notes),
	})
	sum := sha256.Sum256(asked)
	return hex.EncodeToString(sum[:16])
}
