package run

// Counted gives the number of uncommitted files that the run leaves out, if it started
// before git had counted them. It may come at any time, even within a step.
type Counted struct {
	Uncommitted int `json:"uncommitted"`
	// Warning says why git could not count. The number then stays unknown.
	Warning string `json:"warning,omitempty"`
}

func (e Counted) admit(s State) error {
	if !s.Terms.Uncounted || s.counted {
		return outOfOrder(e)
	}
	return nil
}

// The number stays out of Terms.Base, because a step takes a base that differs in any field for a new one.
func (e Counted) fold(s *State) {
	s.counted = true
	if e.Warning != "" {
		s.Warnings = union(s.Warnings, e.Warning)
	}
}

func (e Counted) trees(treeMap) Event { return e }
