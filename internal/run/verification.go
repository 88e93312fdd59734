package run

import (
	"fmt"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

// Verification is the part of a [State] about the checks.
type Verification struct {
	// Baseline is the run of the checks on the base.
	Baseline *Checked
	// Checked has the runs of the checks on candidates, oldest first.
	Checked []Checked
	// Mixed has the runs of one side's tests on the other side's code, oldest first.
	Mixed []Checked
	// Mutated has what the tests made of each candidate's mutants, oldest first.
	Mutated []Mutated

	// NeedsDenied means that the person chose to go on without what the baseline needs.
	NeedsDenied bool

	// remeasure forbids a cached baseline, because the machine was at fault for the last one.
	remeasure bool
	// measuredLate has the indexes of the deferred checks that have run on the base.
	measuredLate []int
}

// dropResults forgets every run of the checks.
func (v *Verification) dropResults() {
	v.Baseline, v.measuredLate = nil, nil
	v.Checked = nil
	v.Mixed = nil
	v.Mutated = nil
}

// dropChecksOf forgets the runs of the checks on one candidate.
func (v *Verification) dropChecksOf(tree string) {
	v.Checked = filtered(v.Checked, func(c Checked) bool { return c.Tree != tree })
}

// BaseResult returns how check i did on the base. It is Skipped if the check has not run there.
func (v Verification) BaseResult(i int) check.Status {
	if v.Baseline == nil || i >= len(v.Baseline.Results) {
		return check.Skipped
	}
	return v.Baseline.Results[i].Status
}

// Checked is one run of the checks on one tree.
type Checked struct {
	Tree string `json:"tree"`
	// Results has the outcome of each of Terms.Checks, at the same index.
	Results []check.Result  `json:"results"`
	Took    config.Duration `json:"took"`
	// Unfinished means that an interrupt or the run's time limit cut the checks short.
	Unfinished bool `json:"unfinished,omitempty"`
	// Mixed means that the tree has one side's code and the other's tests, so a red check is no failure.
	Mixed bool `json:"mixed,omitempty"`
	// Cached means that an earlier run measured this baseline.
	Cached bool `json:"cached,omitempty"`
	// Allowed is what a baseline ran with, of all that the person has allowed in the repository.
	Allowed []check.Need `json:"allowed,omitempty"`
	// Needs is what a baseline proved that its red checks lack.
	Needs []check.Need `json:"needs,omitempty"`
	// Candidate, if set, has Tree and replaces the step's candidate, which held files that the checks create.
	Candidate *Candidate `json:"candidate,omitempty"`
}

func (e Checked) admit(s State) error {
	if e.Candidate != nil && (e.Candidate.Tree != e.Tree || len(s.Candidate.MaybeArtifacts) == 0 ||
		s.Pending == nil || s.Pending.Kind != Check) {
		return outOfOrder(e)
	}
	return s.admitEnd(e)
}

func (e Checked) fold(s *State) {
	s.Spend.Time += time.Duration(e.Took)
	for _, result := range e.Results {
		// A check that passed did not need the hosts that it was refused.
		if result.Red() && !s.Pending.mixed() {
			s.Denied = union(s.Denied, result.Denied...)
		}
	}
	switch {
	case e.Unfinished:
	case s.Pending.Kind == Baseline:
		s.recordBaseline(e, s.Pending.Checks)
		s.Terms.Allowed, s.Baseline.Needs = e.Allowed, e.Needs // a late baseline can find needs too
		s.dropStaleComparison(e)
	case s.Pending.mixed():
		s.Mixed = appended(s.Mixed, e)
	default:
		s.Checked = appended(s.Checked, e)
		if e.Candidate != nil {
			s.leaveOutArtifacts(*e.Candidate)
		}
	}
	s.Pending = nil
}

func (e Checked) trees(to treeMap) Event {
	e.Tree = to(e.Tree)
	e.Candidate = e.Candidate.mapTrees(to)
	return e
}

// Checks returns the latest run of the checks on the candidate, or nil.
func (s State) Checks() *Checked {
	return last(s.Checked, func(c Checked) bool { return c.Tree == s.Candidate.Tree })
}

// RedChecks splits the candidate's failing checks into regressions and those that fail as they did on the base.
// A newly failing test makes a regression of a check that was red already.
func (s State) RedChecks() (regressions, redOnBase []check.Result) {
	checks := s.Checks()
	if checks == nil {
		return nil, nil
	}
	if failed := checks.FailedSetup(); failed != nil {
		return []check.Result{*failed}, nil
	}
	for i, result := range checks.Results {
		switch {
		case !result.Red():
		case s.BaseResult(i).Red() && !worseThan(result, s.baseTests(i)):
			redOnBase = append(redOnBase, result)
		default:
			regressions = append(regressions, result)
		}
	}
	return regressions, redOnBase
}

// nextForRedChecks returns the fix or the halt that red checks call for. It
// returns nil if the candidate may go to review.
func (s State) nextForRedChecks() Event {
	regressions, redOnBase := s.RedChecks()
	redOnBase = unwaived(redOnBase)
	item := WorkItem{From: s.Candidate.Tree, Failed: appended(regressions, redOnBase...)}
	switch {
	case len(regressions) > 0 && s.regressedFromCache(): // Blame the change only after measuring the base again.
		return s.begin(Step{Kind: Baseline, Tree: s.Terms.Base.Tree, Fresh: true})
	case s.Terms.Kind == KindReview: // No agent will fix the checks, so go on to the review.
	case len(regressions) > 0 && s.mayFix():
		item.Reason = ForRegression
		if s.TriedRed {
			item.Failed = regressions
		}
		return s.implement(item)
	case len(regressions) > 0:
		return fail(s.Obstacle(false))
	case len(redOnBase) > 0 && !s.TriedRed && s.mayFix():
		item.Reason = ForRedBase
		return s.implement(item)
	}
	return nil
}

// brokenCheck returns the error for a set-up command that fails on the base, or for
// a check that cannot start there or lacks something. It returns nil if there is none.
func (s State) brokenCheck() *fault.Error {
	if s.Baseline == nil {
		return nil
	}
	if failed := s.Baseline.FailedSetup(); failed != nil {
		return SetupFault(*failed).ThenDo(fault.VerbLogs.On(s.Run))
	}
	for _, result := range s.decisiveOnBase() {
		if check.HasCause(result.Withheld) {
			const format = "the check `%s` fails before any change: %s"
			return fault.New(fault.CheckEnvironment, format, result.Command, result.Withheld[0]).
				Then("change the settings, try them with `landrail init`, and start a new run")
		}
	}
	for _, result := range s.decisiveOnBase() {
		if result.Status == check.NotStarted {
			const format = "the check `%s` cannot start in the sandbox (exit status %d); " +
				"install what it lacks and resume, or start a run with another --check"
			return fault.New(fault.CheckEnvironment, format, result.Command, result.Exit).
				ThenDo(fault.VerbLogs.On(s.Run))
		}
		if result.Idle && result.Red() {
			const format = "the check `%s` sits idle before any change, as a watcher or a prompt does; " +
				"start a run with a --check that ends by itself, or resume to wait for its full time limit"
			return fault.New(fault.CheckEnvironment, format, result.Command).ThenDo(fault.VerbResume.On(s.Run))
		}
	}
	return nil
}

// FailedSetup returns the set-up command that kept these checks from running, or nil.
func (e *Checked) FailedSetup() *check.Result {
	if i := slices.IndexFunc(e.Results, func(r check.Result) bool { return r.Setup }); i >= 0 {
		return &e.Results[i]
	}
	return nil
}

// SetupFault returns the error for a set-up command that fails on the base.
func SetupFault(failed check.Result) *fault.Error {
	problem := fmt.Sprintf("fails on the base in the sandbox (exit status %d)", failed.Exit)
	if failed.Status == check.TimedOut {
		problem = "does not finish on the base in the sandbox"
	}
	if len(failed.Denied) > 0 {
		const format = "; it was refused %s, which `network.setup` in .landrail/config.yaml would allow"
		problem += fmt.Sprintf(format, Some(failed.Denied))
	}
	return fault.New(fault.CheckEnvironment, "the set-up command `%s` %s", failed.Command, problem)
}
