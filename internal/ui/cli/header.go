package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

var roleVerbs = map[agent.Role]string{
	agent.Planner:     "plans",
	agent.Advisor:     "advises",
	agent.Implementer: "implements",
	agent.Reviewer:    "reviews",
}

// printHeader says what a run starts from, who works on it and within what limits.
// Several drafts are the rivals of a race.
func printHeader(out *screen, drafts ...runs.Draft) {
	terms := drafts[0].Terms
	out.field("base", "%s", baseLine(terms))
	var rivals run.Rivals
	label := "agents"
	for _, draft := range drafts {
		rivals = append(rivals, draft.State())
		out.field(label, "%s", rolesLine(draft.State()))
		label = "against"
	}
	for _, notice := range drafts[0].Notices {
		out.field("", "%s", notice)
	}
	label = "yours"
	for _, line := range report.InheritedLines(rivals...) {
		out.field(label, "%s", line)
		label = ""
	}
	if terms.Effort.Why != "" {
		out.field("effort", "%s (%s)", terms.Effort.Level, terms.Effort.Why)
	}
	if terms.Kind != run.KindQuestion {
		out.rows(report.CheckPlan(terms)...)
	}
	if terms.Model.Name != "" {
		out.field("model", "%s, for %s as the implementer", terms.Model.Name, terms.Model.Agent)
	}
	if len(terms.Attachments) > 0 {
		out.field("attached", "%s", run.SomePaths(terms.AttachmentNames()))
	}
	if len(terms.Scope) > 0 {
		out.field("scope", "%s", strings.Join(terms.Scope, " "))
	}
	if pack := terms.Pack; pack != nil {
		out.field("pack", "%s %.12s, with %s", pack.Name, pack.Digest, capabilityList(pack.Granted))
	}
	if terms.Team != "" {
		out.field(
			"team",
			"workers do the steps; the goal, the logs and all files but excluded ones go to the team's remote",
		)
	}
	if terms.Sandbox == "none" {
		out.field(
			"sandbox",
			"none; agents work on a private copy, but are NOT CONFINED: your files and the network are open",
		)
	} else {
		out.field("sandbox", "%s; agents work on a private copy and cannot see your home folder", terms.Sandbox)
		out.field("network", "%s", networkLine(terms))
	}
	printLimits(out, terms.Budget, rivals)
	out.line("")
}

// printLimits prints the budget of one run, or that of a race and each rival's share of it.
func printLimits(out *screen, budget config.Budget, rivals run.Rivals) {
	if len(rivals) > 1 {
		budget.MaxCalls, budget.MaxCostUSD = rivals.Budget()
	}
	calls, fixes := run.Count(budget.MaxCalls, "call", "calls"), run.Count(budget.MaxFixes, "fix", "fixes")
	out.field("limits", "%s, %s, %s, $%g", calls, fixes, budget.MaxTime, budget.MaxCostUSD)
	if slices.ContainsFunc(rivals, func(s run.State) bool { return !s.CeilingBinds() }) {
		out.field("", "%s", report.CostLimitCaveat(budget.MaxCostUSD))
	}
	if len(rivals) == 1 {
		return
	}
	var shares []string
	for _, rival := range rivals {
		name, share := rival.Terms.Roles.Implementers[0], rival.Terms.Budget
		shares = append(shares, fmt.Sprintf("%s %d calls and $%.4g", name, share.MaxCalls, share.MaxCostUSD))
	}
	out.field("shares", "%s", strings.Join(shares, ", "))
}

func baseLine(terms run.Terms) string {
	line := position(terms.Base)
	files := run.Count(terms.Base.Uncommitted, "uncommitted file", "uncommitted files")
	switch {
	case terms.Base.Plain:
		line = "the files in " + terms.Root + " (no repository)"
	case terms.Kind == run.KindReview:
		line += "; reviewing " + position(terms.Head)
		if terms.Base.Uncommitted > 0 {
			line += " (" + files + " left out)"
		}
	case terms.Base.Stacked:
		line = "the candidate of run " + terms.On + ", above " + line
	case terms.Base.Dirty:
		line += " with " + files
	case terms.Uncounted:
		line += " (any uncommitted files are left out)"
	case terms.Base.Uncommitted > 0:
		line += " (" + leftOutNotice(terms.Base.Uncommitted) + ")"
	}
	if terms.InPlace {
		line += "; edits go into your checkout after each call"
	}
	return line
}

func leftOutNotice(files int) string {
	return run.Count(files, "uncommitted file", "uncommitted files") + " left out; --dirty includes them"
}

func position(at repo.Base) string {
	return fmt.Sprintf("%s @ %.7s", cmp.Or(at.Branch, "no branch"), at.Commit)
}

func rolesLine(state run.State) string {
	var parts, addresses []string
	for _, part := range state.Assignments() {
		verb := roleVerbs[part.Role]
		if state.Terms.Kind == run.KindQuestion {
			verb = "answers"
		}
		if name := state.Terms.Named.Name; name != "" && part.Role == state.Terms.Kind.MainRole() {
			verb += " as " + name
		}
		parts = append(parts, fmt.Sprintf("%s %s (%s)", part.Profile.Name, verb, payer(part.Payer)))
		address := part.Profile.Address(part.Payer)
		note := "; " + part.Profile.Name + " sends to " + address
		if address != "" && !slices.Contains(addresses, note) {
			addresses = append(addresses, note)
		}
	}
	line := strings.Join(parts, ", ")
	if !state.IndependentReviewer() {
		line += "; the review is not independent"
	}
	return line + strings.Join(addresses, "")
}

func networkLine(terms run.Terms) string {
	hosts, access := []string{"model APIs"}, terms.Access
	if terms.Kind == run.KindChange {
		hosts = slices.Concat(hosts, []string{"package registries"}, access.Network.Implementer)
	}
	hosts = slices.Concat(hosts, terms.WebAccess, access.Network.Checks, access.Services)
	switch terms.Posture {
	case config.Posture{Permissions: config.Full, Approval: config.Ask}:
		hosts = append(hosts, "other hosts once you allow them")
	case config.Posture{Permissions: config.Full, Approval: config.Yolo}:
		hosts = append(hosts, "any public host, without asking")
	}
	return strings.Join(hosts, ", ")
}

func (s *session) printDryRun(draft runs.Draft) error {
	report, err := s.app.Runs.DryRun(draft)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(report)
	}
	printHeader(s.stdout, draft)
	printForecast(s.stdout, report, 1)
	s.stdout.line("dry run: nothing was started")
	return nil
}

// printForecast says which agents a run would call, and how often. sharers is the number of runs that share its budget.
func printForecast(out *screen, report *report.Report, sharers int) {
	for _, part := range report.Agents {
		out.line("%-12s %s, %s, effort %s", part.Role, part.Name, cmp.Or(part.Model, "its default model"), part.Effort)
		if len(part.Command) > 0 {
			out.line("%-12s %s", "", shellescape.QuoteCommand(part.Command))
		}
	}
	budget, forecast := report.Budget, report.Forecast
	out.line("%-12s %d if all goes well; %d with every fix; %d allowed, each for at most %s", "calls",
		forecast.LeastCalls, forecast.MostCalls, budget.MaxCalls, min(budget.CallTimeout, budget.MaxTime))
	if forecast.MostCalls > budget.MaxCalls {
		enough := sharers * forecast.MostCalls
		out.line("%-12s the budget may end the run early; --max-calls %d would cover it", "", enough)
	}
}
