package history

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// comparedRuns bounds how many of a repository's waiting runs are compared with each other. The newest are.
const comparedRuns = 30

// Prospect says what would happen if a run's candidate landed now.
func (svc *Service) Prospect(ctx context.Context, s run.State) report.Prospect {
	return svc.Prospects(ctx, []run.State{s})[s.Run]
}

// Prospects is Prospect for many runs, by id, and also finds those that conflict with each other.
// What cannot be read is left out, since a landing finds out for itself.
func (svc *Service) Prospects(ctx context.Context, states []run.State) map[string]report.Prospect {
	return svc.prospects(ctx, states, true)
}

// prospects compares each run with its branch, and if pairwise is set also with the others.
func (svc *Service) prospects(ctx context.Context, states []run.State, pairwise bool) map[string]report.Prospect {
	byRoot := map[string][]run.State{}
	for _, s := range states {
		if s.MayRework() == nil && !s.Status.AtWork() && !s.Terms.Base.Plain {
			byRoot[s.Terms.Root] = append(byRoot[s.Terms.Root], s)
		}
	}
	found := map[string]report.Prospect{}
	for root, waiting := range byRoot {
		tips, err := workspace.BranchTips(ctx, svc.Host(root), root)
		if err != nil {
			continue
		}
		f := &forecast{svc: svc, terms: waiting[0].Terms, tips: tips, found: found}
		f.againstBranches(ctx, waiting)
		if pairwise {
			f.againstEachOther(ctx, waiting)
		}
		for _, s := range waiting {
			prospect := found[s.Run]
			prospect.Instead = f.instead(ctx, s)
			found[s.Run] = prospect
		}
	}
	return found
}

// A forecast works out the prospects of one repository's runs. It opens the store only if something has moved.
type forecast struct {
	svc   *Service
	terms run.Terms
	tips  map[string]repo.Base
	found map[string]report.Prospect

	store *workspace.Repo
	head  *repo.Base
}

func (f *forecast) open(ctx context.Context) bool {
	if f.store == nil {
		if store, err := f.svc.Workspace(ctx, f.terms); err == nil {
			f.store = store
		}
	}
	return f.store != nil
}

func (f *forecast) againstBranches(ctx context.Context, waiting []run.State) {
	gained := map[[2]string]repo.Footprint{}
	var doubtful []string
	var merges []workspace.Merge
	for _, s := range waiting {
		if prospect, settled := f.ofFollowUp(ctx, s); settled {
			f.found[s.Run] = prospect
			continue
		}
		base := s.Terms.Base
		tip, exists := f.tips[base.Branch]
		switch {
		case !exists || base.Dirty:
			continue
		case base.Stacked && tip.Tree == base.Tree, !base.Stacked && tip.Commit == base.Commit:
			f.found[s.Run] = report.Prospect{Merge: report.MergeCurrent}
			continue
		case base.Stacked && !f.landed(ctx, s.Terms.On), !f.open(ctx):
			continue
		}
		span := [2]string{base.Tree, tip.Tree}
		if _, known := gained[span]; !known {
			changes, err := f.store.Gained(ctx, base.Tree, tip.Tree)
			if err != nil {
				continue
			}
			gained[span] = repo.FootprintOf(changes)
		}
		if !repo.FootprintOf(s.Candidate.Files).Meets(gained[span]) {
			f.found[s.Run] = report.Prospect{Merge: report.MergeClean}
		} else if f.store.Keeps(s.Run, s.Candidate.Tree) && f.store.Fetch(ctx, tip) == nil {
			doubtful = append(doubtful, s.Run)
			merges = append(merges, workspace.Merge{Base: base.Tree, Tree: s.Candidate.Tree, Onto: tip.Tree})
		}
	}
	for i, conflicts := range f.conflicts(ctx, merges) {
		prospect := report.Prospect{Merge: report.MergeClean}
		if len(conflicts) > 0 {
			prospect = report.Prospect{Merge: report.MergeConflict, Conflicts: conflicts}
		}
		f.found[doubtful[i]] = prospect
	}
}

func (f *forecast) landed(ctx context.Context, id string) bool {
	lower, err := f.svc.Engine().Load(ctx, id)
	return err == nil && lower.Status == run.StatusLanded
}

func (f *forecast) conflicts(ctx context.Context, merges []workspace.Merge) [][]string {
	if len(merges) == 0 || !f.open(ctx) {
		return nil
	}
	conflicts, _ := f.store.Conflicts(ctx, merges) // with none, the prospects stay unknown
	return conflicts
}

// againstEachOther merges the runs that could each land, and that touch the same places. Rivals are meant to differ.
func (f *forecast) againstEachOther(ctx context.Context, waiting []run.State) {
	waiting = slices.DeleteFunc(slices.Clone(waiting), func(s run.State) bool {
		merge := f.found[s.Run].Merge
		return merge != report.MergeCurrent && merge != report.MergeClean
	})
	slices.SortFunc(waiting, func(a, b run.State) int {
		return cmp.Or(cmp.Compare(len(a.Run), len(b.Run)), cmp.Compare(a.Run, b.Run))
	})
	waiting = waiting[max(len(waiting)-comparedRuns, 0):]
	var prints []repo.Footprint
	var pairs [][2]string
	var merges []workspace.Merge
	for i, newer := range waiting {
		prints = append(prints, repo.FootprintOf(newer.Candidate.Files))
		for j, older := range waiting[:i] {
			rivals := len(older.Terms.Race) > 0 && slices.Equal(older.Terms.Race, newer.Terms.Race)
			if !rivals && older.Terms.Base.Branch == newer.Terms.Base.Branch && prints[i].Meets(prints[j]) {
				pairs = append(pairs, [2]string{older.Run, newer.Run})
				merges = append(merges, workspace.Merge{
					Base: older.Terms.Base.Tree, Tree: older.Candidate.Tree, Onto: newer.Candidate.Tree,
				})
			}
		}
	}
	for i, conflicts := range f.conflicts(ctx, merges) {
		if len(conflicts) == 0 {
			continue
		}
		for side, id := range pairs[i] {
			prospect := f.found[id]
			prospect.ConflictsWith = append(prospect.ConflictsWith, pairs[i][1-side])
			f.found[id] = prospect
		}
	}
}

// instead returns the command that can succeed where the usual one would be refused, or the zero Action.
func (f *forecast) instead(ctx context.Context, s run.State) fault.Action {
	base, merge := s.Terms.Base, f.found[s.Run].Merge
	tip, exists := f.tips[base.Branch]
	switch {
	case s.StandsOnRequest() && (merge == report.MergeCurrent || s.Terms.FollowUp.Merges != ""):
		return f.found[s.Run].Instead
	case merge == report.MergeConflict && (s.Status == run.StatusReady || s.Status == run.StatusAccepted):
		return fault.VerbResolve.On(s.Run)
	case s.Status != run.StatusAccepted:
	case base.Dirty:
		if !s.Terms.InPlace && f.headMoved(ctx, base) {
			return fault.VerbLand.On(s.Run, "--apply", "--rebase")
		}
	case !exists:
		return fault.VerbLand.On(s.Run, "--commit", "--branch", f.freeBranch(s.Run))
	case merge == report.MergeClean:
		if s.Rebased != nil && s.Rebased.Onto.Commit == tip.Commit {
			if obstacle := s.MergeObstacle(); obstacle != nil && obstacle.Action != nil {
				return *obstacle.Action
			}
			if s.Rebased.Candidate.Tree == tip.Tree { // the branch has the change already
				return fault.VerbReject.On(s.Run)
			}
		}
		return fault.VerbLand.On(s.Run, "--commit", "--rebase")
	}
	return fault.Action{}
}

func (f *forecast) headMoved(ctx context.Context, base repo.Base) bool {
	if f.head == nil && f.open(ctx) {
		if head, err := f.store.Head(ctx); err == nil {
			f.head = &head
		}
	}
	return f.head != nil && f.head.Commit != base.Commit && f.head.Tree != base.Tree
}

// freeBranch returns a name for a run's branch that no branch has.
func (f *forecast) freeBranch(id string) string {
	name := "landrail-" + id
	for n := 2; f.tips[name].Commit != ""; n++ {
		name = "landrail-" + id + "-" + strconv.Itoa(n)
	}
	return name
}

// foreseen is Report with the candidate's prospect.
func (svc *Service) foreseen(ctx context.Context, s run.State) *report.Report {
	result := svc.Report(s)
	result.Foresee(svc.Prospect(ctx, s))
	return result
}

// carried returns the tree that a look would have shown on the report's base, with any conflict
// markers. The diff from it leaves out what the base has gained. It returns "" if that cannot be made.
func (svc *Service) carried(ctx context.Context, look Look, now *report.Report) string {
	state, err := svc.Engine().Load(ctx, now.ID)
	if err != nil {
		return ""
	}
	store, err := svc.Workspace(ctx, state.Terms)
	if err != nil {
		return ""
	}
	merged, _ := store.Carry(ctx, workspace.Merge{Base: look.Base, Tree: look.Tree, Onto: now.Base.Tree})
	return merged.Tree
}
