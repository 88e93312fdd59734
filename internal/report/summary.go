package report

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// A Summary is what a person decides on. It holds the words, their order and
// their severity, so that the command line, the terminal views and the HTML
// page only draw it.
//
// File names in it are quoted with safetext.Name. The rest may be an agent's
// text, which each screen must make safe for its own medium.
type Summary struct {
	ID string
	// State is the run's state, followed by the step that it is at, if any.
	State    string
	Severity Severity
	// Assurance comes right after State, in the colour of AssuranceSeverity. It may be empty.
	Assurance run.Assurance
	// Size describes the candidate.
	Size string
	// Problems has one row for each thing that stands in the candidate's way,
	// gravest first. The sections give each in full. A screen that cannot show
	// all sections at once puts these on top, so that no long text hides them.
	Problems []Row
	// Sections are in the order to draw them. None is empty.
	Sections []Section
}

// A Section is the rows on one topic.
type Section struct {
	Topic Topic
	Rows  []Row
}

// A Topic identifies a section, for a screen that places it apart or has its content elsewhere.
type Topic int

// The topics of a summary.
const (
	TopicGoal Topic = iota
	TopicFault
	TopicProgress // what the run waits for, and who works on it
	TopicRace
	TopicQuestions
	TopicWarnings
	TopicDecision // a waiver, a rejection or the landing
	TopicAnswer
	TopicPlan
	TopicMessage // the commit message
	TopicChecks
	TopicReview
	TopicFiles
	TopicAccount // the implementer's own account of the change
	TopicMCP     // the calls to the user's MCP servers
	TopicVersions
	TopicSetting // the base and the sandbox
	TopicSpend
	TopicNotices
	TopicNext
)

// A Row is one labelled line, with any quoted lines beneath it.
type Row struct {
	// Label has at most LabelWidth characters. It is empty if the row continues the one before.
	Label    string
	Severity Severity
	// Lead is a mark or a word that comes before Text, in the colour of the severity.
	Lead string
	Text string
	// Quote is someone else's text. A screen marks its lines, so that none can pass for landrail's.
	Quote string
	// Verbatim means that Quote is a program's output, which must not be wrapped between words.
	Verbatim bool
	// Action is set if Text is a command that a screen could offer as a button.
	Action *fault.Action
}

// LabelWidth is the length of the longest label.
const LabelWidth = 8

// A Severity says how something bears on the decision to accept a candidate.
type Severity int

// The severities, from the mildest.
const (
	Neutral Severity = iota
	Good
	Warning
	Bad
)

// Mark returns the sign that shows the severity without colour.
func (s Severity) Mark() string {
	return [...]string{Neutral: "-", Good: "✓", Warning: "!", Bad: "✗"}[s]
}

// SummaryOptions say how much a summary holds. The zero value gives the summary of `landrail status`.
type SummaryOptions struct {
	// Full leaves long texts whole, and adds the plan, the earlier candidates, the base and the sandbox.
	Full bool
	// OutputLines keeps only that many of the last lines of a check's output. Zero keeps the whole excerpt.
	OutputLines int
}

// Summarize returns the summary of a run.
func Summarize(r *Report, options SummaryOptions) Summary {
	s := Summary{
		ID:        r.ID,
		State:     strings.TrimSpace(string(r.State) + " " + StepName(string(r.Step))),
		Severity:  r.severity(),
		Assurance: r.Assurance,
		Size:      changeSize(r),
		Problems:  r.problemRows(),
	}
	add := func(topic Topic, rows []Row) {
		if len(rows) > 0 {
			s.Sections = append(s.Sections, Section{Topic: topic, Rows: rows})
		}
	}
	add(TopicGoal, r.goalRows(options.Full))
	add(TopicFault, append(r.faultRows(), r.needRows()...))
	add(TopicProgress, append(r.progressRows(), r.stackRows()...))
	add(TopicRace, RaceRows(r.Race, r.ID))
	add(TopicQuestions, r.questionRows(options.Full))
	add(TopicWarnings, r.warningRows(len(s.Problems) == 0))
	add(TopicDecision, append(r.decisionRows(), r.mergeRows()...))
	add(TopicAnswer, r.answerRows())
	if r.Candidate == nil { // the plan is what there is to decide on
		add(TopicPlan, PlanRows(r.Plan))
	}
	add(TopicMessage, r.messageRows())
	add(TopicChecks, append(r.checkRows(options.OutputLines), r.testRows(options.Full)...))
	add(TopicReview, append(r.examRows(), r.reviewRows()...))
	add(TopicFiles, r.fileRows(options.Full))
	add(TopicAccount, r.accountRows(options.Full))
	add(TopicMCP, r.mcpRows(options.Full))
	if options.Full {
		if r.Candidate != nil {
			add(TopicPlan, PlanRows(r.Plan))
		}
		add(TopicVersions, r.versionRows())
		add(TopicSetting, append(r.settingRows(), labelled("allowed", allowanceRows(r.Allowed))...))
	}
	add(TopicSpend, r.spendRows(options.Full))
	add(TopicNotices, labelled("note", append(textRows(r.Notices), r.generatedRows()...)))
	add(TopicNext, r.nextRows())
	return s
}

// AssuranceSeverity returns the severity of the summary's word.
func (s Summary) AssuranceSeverity() Severity { return AssuranceSeverity(s.Assurance) }

// Only returns the rows on the given topics, in the summary's order.
func (s Summary) Only(topics ...Topic) []Row { return s.rows(topics, true) }

// Except returns the rows on all other topics, in the summary's order.
func (s Summary) Except(topics ...Topic) []Row { return s.rows(topics, false) }

func (s Summary) rows(topics []Topic, listed bool) (rows []Row) {
	for _, section := range s.Sections {
		if slices.Contains(topics, section.Topic) == listed {
			rows = append(rows, section.Rows...)
		}
	}
	return rows
}

func (r *Report) severity() Severity {
	switch {
	case r.State.AtWork(), r.State == run.StatusRejected:
		return Neutral
	case r.State == run.StatusWaiting, r.State == run.StatusStopped:
		return Warning
	case r.Code != "":
		return Bad
	}
	return Good
}

// labelled puts the label on the first of the rows.
func labelled(label string, rows []Row) []Row {
	if len(rows) > 0 {
		rows[0].Label = label
	}
	return rows
}

func textRows(texts []string) (rows []Row) {
	for _, text := range texts {
		rows = append(rows, Row{Text: text})
	}
	return rows
}
