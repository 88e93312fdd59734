package report

// This file has the rows that describe the run itself: its goal, its state and its cost.

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A summary that is not full cuts these texts short.
const (
	goalColumns   = 200
	questionBytes = 2000
)

func (r *Report) goalRows(full bool) []Row {
	if !full {
		return []Row{{Label: "goal", Text: ansi.Truncate(safetext.Line(r.Goal), goalColumns, "…")}}
	}
	first, rest := splitFirstLine(r.Goal)
	return []Row{{Label: "goal", Text: first, Quote: rest}}
}

func (r *Report) faultRows() []Row {
	if r.Code == "" {
		return nil
	}
	first, rest := splitFirstLine(r.Message)
	severity := max(r.severity(), Warning)
	return []Row{{Label: "why", Severity: severity, Lead: string(r.Code) + ":", Text: first, Quote: rest}}
}

func (r *Report) progressRows() (rows []Row) {
	if r.Waits != nil {
		rows = append(rows, Row{Label: "waits", Text: r.Waits.Message})
	}
	if r.Team != nil && len(r.Team.Workers) > 0 {
		rows = append(rows, Row{Label: "workers", Text: strings.Join(r.Team.Workers, ", ")})
	}
	return rows
}

// RaceRows lists a race's runs, best first, and marks the one with the given id. The race may be nil.
func RaceRows(race *Race, id string) (rows []Row) {
	if race == nil {
		return nil
	}
	names, width := make([]string, len(race.Rivals)), 0
	for i, rival := range race.Rivals {
		name := fmt.Sprintf("#%s %s %s %s %s", rival.ID, rival.Agent, rival.State, rival.Code, rival.Assurance)
		names[i] = strings.Join(strings.Fields(name), " ")
		width = max(width, len(names[i]))
	}
	for i, rival := range race.Rivals {
		row := Row{Lead: " ", Text: fmt.Sprintf("%d. %-*s  %s", i+1, width, names[i], rival.Why)}
		if rival.ID == id {
			row.Lead = ">"
		}
		rows = append(rows, row)
	}
	total := fmt.Sprintf("together they used %s; the budget is %s and $%g",
		SpendLine(race.Spend), run.Count(race.MaxCalls, "call", "calls"), race.MaxCostUSD)
	return labelled("race", append(rows, Row{Text: total}))
}

func (r *Report) questionRows(full bool) (rows []Row) {
	for _, question := range r.Questions {
		rows = append(rows, QuestionRows(question, full)...)
	}
	return rows
}

// QuestionRows show what an agent asks for and how to answer. Unless full is set, a long request is cut short.
func QuestionRows(q journal.Question, full bool) []Row {
	rows := []Row{{
		Label:    "question",
		Severity: Warning,
		Text:     DescribeQuestion(q),
		Quote:    q.Detail,
		Verbatim: true,
	}}
	if !full && len(q.Detail) > questionBytes {
		rows[0].Quote = strings.ToValidUTF8(q.Detail[:questionBytes], "") + "…"
		rows = append(rows, Row{Text: "that is only the start; `landrail inbox` shows all of it"})
	}
	return append(rows, Row{Text: q.Command()})
}

func (r *Report) decisionRows() (rows []Row) {
	if r.Accepted != nil && r.Accepted.Waiver != "" {
		rows = append(rows, Row{Label: "waived", Severity: Warning, Text: r.Accepted.Waiver})
	}
	if r.Rejection != "" {
		rows = append(rows, Row{Label: "rejected", Text: r.Rejection})
	}
	if r.Landed != nil {
		rows = append(rows, Row{Label: "landed", Severity: Good, Text: LandedLine(r.Landed)})
	}
	return rows
}

func (r *Report) answerRows() []Row {
	if r.Answer == "" {
		return nil
	}
	return []Row{{Label: "answer", Quote: r.Answer}}
}

// PlanRows show a plan and the advice on it. The plan may be nil.
func PlanRows(plan *Plan) []Row {
	if plan == nil {
		return nil
	}
	author := plan.Agent
	if plan.Edited {
		author += " and you"
	}
	rows := []Row{{Label: "plan", Text: "by " + author + ":", Quote: plan.String()}}
	return append(rows, labelled("advice", verdictRows(plan.Advice))...)
}

// versionRows list the trees that `landrail restore` can go back to, if there is a choice.
func (r *Report) versionRows() (rows []Row) {
	const noteColumns = 40
	if len(r.Candidates) == 0 || len(r.Candidates) == 1 && r.Candidates[0].Current {
		return nil
	}
	for _, version := range r.Candidates {
		text := run.Short(version.Tree) + "  " + version.Description + ", by " + cmp.Or(version.Agent, "you")
		if version.Note != "" {
			text += ", after your note: " + ansi.Truncate(safetext.Line(version.Note), noteColumns, "…")
		}
		if version.Current {
			text += " (the candidate)"
		}
		rows = append(rows, Row{Text: text})
	}
	usage := "`landrail diff %s --tree ID` shows one, and `landrail restore %[1]s --tree ID` goes back to it"
	return labelled("trees", append(rows, Row{Text: fmt.Sprintf(usage, r.ID)}))
}

func (r *Report) settingRows() []Row {
	base := r.Repository
	if r.Base.Commit != "" {
		base = fmt.Sprintf("%s @ %.7s in %s", cmp.Or(r.Base.Branch, "no branch"), r.Base.Commit, base)
	}
	return []Row{
		{Label: "base", Text: base},
		{Label: "sandbox", Text: fmt.Sprintf("%s; permissions %s", r.Sandbox, r.Posture.Permissions)},
	}
}

func (r *Report) spendRows(full bool) []Row {
	rows := []Row{{Label: "spend", Text: SpendLine(r.Spend)}}
	if full && !r.Spend.CostCeilingBinding {
		rows = append(rows, Row{Text: CostLimitCaveat(r.Budget.MaxCostUSD)})
	}
	return rows
}

func (r *Report) nextRows() (rows []Row) {
	if len(r.Choices) > 0 {
		rows = append(rows, Row{Label: "choices", Text: strings.Join(r.Choices, ", ")})
	}
	if r.Race != nil {
		show := fault.VerbStatus.On(r.Race.NextRival())
		rows = append(rows, Row{Label: "rival", Text: show.String(), Action: &show})
	}
	if r.Next != "" {
		rows = append(rows, Row{Label: "next", Text: r.Next, Action: r.NextAction()})
	}
	return rows
}

func splitFirstLine(text string) (first, rest string) {
	first, rest, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return first, rest
}
