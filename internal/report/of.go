package report

import (
	"math"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/run"
)

// Of reports a run from its own state and files. Its race, queue, questions and workers are for the caller to add.
func Of(s run.State, files Files) *Report {
	terms := s.Terms
	r := &Report{
		OK:         s.Fault == nil,
		Schema:     "landrail.run/v1",
		ID:         s.Run,
		State:      s.Status,
		Next:       NextCommand(s),
		action:     nextAction(s),
		Goal:       terms.Goal,
		After:      terms.After,
		Named:      terms.Named.Name,
		Repository: terms.Root,
		Sandbox:    terms.Sandbox,
		Budget:     terms.Budget,
		Base: Base{
			Commit: terms.Base.Commit,
			Tree:   terms.Base.Tree,
			Branch: terms.Base.Branch,
			Dirty:  terms.Base.Dirty,
		},
		Attachments:     terms.AttachmentNames(),
		InPlace:         terms.InPlace,
		Kind:            terms.Kind,
		Effort:          terms.Effort,
		Posture:         terms.Posture,
		Choices:         s.Choices(),
		Allowed:         terms.Allowed,
		Switches:        s.Switches,
		Review:          reviewOf(s.Review()),
		Examination:     examinationOf(s),
		EarlierFindings: s.EarlierFindings(),
		Summary:         s.Summary,
		Checks:          files.checks(s),
		Tests:           s.TestsVerdict(),
		TestNotes:       s.TestNotes(),
		Mutants:         s.Mutants(),
		Flags:           s.Flags(),
		MCPCalls:        s.MCPCalls,
		Warnings:        s.Warnings,
		Spend:           spendOf(s),
		Accepted:        s.Acceptance,
		Rejection:       s.Rejection,
		Waivable: terms.Kind == run.KindChange && s.Fault != nil && s.OpenQuestion() == nil &&
			s.Obstacle(true) == nil &&
			s.Obstacle(false) != nil,
	}
	r.Assurance, r.AssuranceReason = s.Assurance()
	r.tally = tallyOf(s.Checks())
	if s.MayDecide(run.Allow, false) == nil {
		r.Needs = s.Needs()
	}
	if terms.Team != "" {
		r.Team = &Team{ID: terms.Team, Workers: []string{}}
	}
	if terms.Base.Plain {
		r.Base.Commit = ""
	}
	if s.Status == run.StatusRejected && s.MayRevert() == nil {
		r.Notices = []string{
			"its edits stay in your checkout; `landrail restore " + s.Run + " --checkout` puts back what they overwrote",
		}
	}
	if s.Fault != nil {
		r.Code, r.Message = s.Fault.Code, s.Fault.Message
	}
	if s.Status == run.StatusRunning && s.Pending != nil {
		r.Step = s.Pending.Kind
	}
	if s.Fault != nil && s.Unsaved() {
		r.Notices = []string{
			"the edits of the step that was cut off are kept, but not shown until `landrail resume " + s.Run + "`",
		}
	}
	if s.Changed() {
		r.Candidate = &Tree{Tree: s.Candidate.Tree, Files: s.Candidate.Files}
		if terms.Kind == run.KindChange {
			r.Candidate.Message, r.Candidate.DraftMessage = s.Message(), s.DraftMessage()
			r.Candidate.MessageRefusal, r.Candidate.UnrunHooks = s.MessageRefusal(), s.UnrunMessageHooks()
		}
		if artifacts := s.Artifacts(); artifacts != nil {
			r.Candidate.LeftOut = &LeftOut{Paths: artifacts.Paths, Tree: artifacts.Tree}
		}
	}
	for _, version := range s.Versions {
		r.Candidates = append(r.Candidates, versionOf(version, s.Candidate.Tree))
	}
	for _, part := range s.Assignments() {
		r.Agents = append(r.Agents, Agent{
			Role: part.Role, Name: part.Profile.Name, Vendor: part.Profile.Vendor, Payer: part.Payer,
			Model: terms.AsCalled(part.Profile, part.Role).ModelFor(part.Effort), Effort: part.Effort,
			Address: part.Profile.Address(part.Payer), Inherited: part.Profile.Inherited,
		})
	}
	for i := range r.Agents {
		if terms.Team != "" {
			r.Agents[i].Model = "" // each worker's own profile chooses it
		}
	}
	if plan := s.Plan; plan != nil {
		r.Plan = &Plan{
			Plan:     plan.Plan,
			Agent:    plan.Agent,
			Edited:   plan.Edited,
			Approved: plan.Approved,
			Advice:   reviewOf(plan.Advice),
		}
	}
	if terms.Kind == run.KindQuestion {
		r.Answer, r.Summary = s.Answer, ""
	}
	if s.Status == run.StatusLanded {
		r.Landed = &Landed{
			Tree:        s.Landing.Tree,
			Commit:      s.Landing.Commit,
			Branch:      s.Landing.Branch,
			Remote:      s.Remote,
			PullRequest: s.PullURL,
		}
	}
	return r
}

func versionOf(v run.Version, current string) Version {
	version := Version{
		Tree:        v.Candidate.Tree,
		Current:     v.Candidate.Tree == current,
		Agent:       v.Agent,
		Description: filesSize(v.Candidate.Files),
	}
	if n := len(v.Notes); n > 0 {
		version.Note = v.Notes[n-1]
	}
	if v.Aside != nil {
		version.Aside, version.Description = v.Aside.Kind, "work "+run.DescribeAside(*v.Aside)
	}
	return version
}

func reviewOf(review *run.Reviewed) *Review {
	if review == nil {
		return nil
	}
	return &Review{
		Agent:       review.Agent,
		Verdict:     review.Verdict.Verdict,
		Reviewers:   reviewersOf(review.Panel),
		Independent: review.Independent,
		Summary:     review.Summary,
		Findings:    append([]agent.Finding{}, review.Findings...),
	}
}

func spendOf(s run.State) Spend {
	spend := Spend{
		Calls: s.Spend.Calls, UnpricedCalls: s.Spend.Unpriced, CostCeilingBinding: s.CeilingBinds(),
		Seconds: s.Spend.Time.Round(time.Millisecond).Seconds(),
	}
	if s.Spend.Calls == 0 || s.Spend.Unpriced < s.Spend.Calls || s.Spend.CostUSD > 0 {
		spend.CostUSD = new(math.Round(s.Spend.CostUSD*1e6) / 1e6)
	}
	return spend
}
