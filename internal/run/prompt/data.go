package prompt

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
)

// Data is what a template can use. Users' templates name these fields, so a
// released one stays.
type Data struct {
	Goal         string
	Notes        []string // the person's revisions, oldest first
	Instructions []File   // from the base
	Scope        []string
	Checks       []Check
	Failed       []Check // with their output
	Blockers     []agent.Finding
	Plan         string          // as an outline
	Advice       []agent.Finding // the advisor's notes on it
	Unusable     string          // what was wrong with the previous answer

	// For whoever answers or implements as a named agent.
	Named run.Named

	Memories  []string       // approved facts about the repository
	Mail      []string       // from the person, oldest first
	Exchanges []run.Exchange // the run's questions, with their answers
	MayAsk    bool           // the call is offered ask_operator

	// For the planner and the advisor: the plan that this one replaces.
	EarlierPlan string

	// For the implementer, who also gets Summary.
	Open      []agent.Finding // the open findings that are not among Blockers
	Revised   bool
	CutOff    bool
	Refusal   string
	Conflicts []string
	Ignored   []string       // new source files that an ignore rule keeps out of the change
	Survivors []check.Mutant // changed lines that were broken without any test noticing
	// MessageRefusal has the words with which a hook refused the commit message.
	MessageRefusal string
	// CheckTool says that the call is offered run_checks, and ChecksSeeMore that checks get what the agent does not.
	CheckTool, ChecksSeeMore bool

	// For the reviewer.
	Summary  string
	Files    []repo.Change
	Flags    []run.RiskFlag
	Diff     string
	DiffFile string          // where the whole diff is, when Diff is cut
	Noted    []agent.Finding // by earlier reviews
	MayWrite bool            // writes to the working folder succeed, and are thrown away
	ByPerson bool            // the change is the person's own
	// Screenshots names the scenario of each attached image. Unshown counts those that are not attached.
	Screenshots []string
	Unshown     int
}

// A File is a text file of the repository.
type File struct{ Path, Text string }

// A Check is one of the run's checks, with its result where there is one.
type Check struct {
	Command, Dir string
	Result       check.Status
	Exit         int
	RedOnBase    bool
	IfChanged    bool   // It runs only if the change affects the project in Dir.
	Tests        string // which tests fail, if they were counted
	Output       string
	Scenarios    []string // of a browser check, a line each
}

// everything takes a template down its optional branches, so that a wrong
// field name in one of them is found early.
var everything = Data{
	Notes:        []string{""},
	Instructions: []File{{}},
	Scope:        []string{""},
	Checks: []Check{
		{Dir: ".", RedOnBase: true, Scenarios: []string{""}},
	},
	Failed:        []Check{{RedOnBase: true}},
	Blockers:      []agent.Finding{{}},
	Plan:          "-",
	Advice:        []agent.Finding{{}},
	EarlierPlan:   "-",
	Open:          []agent.Finding{{}},
	MayWrite:      true,
	Noted:         []agent.Finding{{}},
	Named:         run.Named{Name: "-"},
	Memories:      []string{""},
	Mail:          []string{""},
	Exchanges:     []run.Exchange{{Answer: "-"}},
	MayAsk:        true,
	CheckTool:     true,
	ChecksSeeMore: true,
	Revised:       true,
	CutOff:        true,
	Refusal:       "-",
	Conflicts:     []string{""},
	Ignored:       []string{""},
	Survivors:     []check.Mutant{{}},
	Summary:       "-",
	Files:         []repo.Change{{}},
	Flags:         []run.RiskFlag{{}},
	DiffFile:      "-",
	Unusable:      "-",
	Screenshots:   []string{""},
	Unshown:       1,

	MessageRefusal: "-",
}
