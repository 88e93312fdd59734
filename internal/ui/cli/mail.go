package cli

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run/mail"
)

func (s *session) mailCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mail",
		Short: "Write to a run's agents, and read and answer what they wrote",
		Example: `  landrail mail send 12 "leave the old flag in place"
  landrail mail show 12`,
		Args: cobra.NoArgs, RunE: s.action(s.listMail),
	}
	command.AddCommand(&cobra.Command{
		Use: "list", Short: "List the runs that have mail, in every repository", Example: "  landrail mail list",
		Args: cobra.NoArgs, RunE: command.RunE,
	}, &cobra.Command{
		Use: "show [RUN]", Short: "Read a run's thread", Example: "  landrail mail show 12",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: s.completeRuns, RunE: s.action(s.showMail),
	}, &cobra.Command{
		Use:               "send RUN TEXT",
		Short:             "Leave a message for the run's next prompt",
		Example:           `  landrail mail send 12 "leave the old flag in place"`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: s.completeRuns,
		RunE:              s.action(s.sendMail),
	}, s.mailAnswerCommand())
	return command
}

func (s *session) mailAnswerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "answer RUN TEXT",
		Short:             "Answer an agent's question, and continue the run",
		Example:           `  landrail mail answer 12 "use SQLite"`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: s.completeRuns,
	}
	limits := limitFlags(command.Flags())
	s.detachFlag(command.Flags())
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		return s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.AnswerAgent(ctx, args[0], strings.Join(args[1:], " "), limits(), options)
		})
	})
	return command
}

// answerAgent puts an agent's question before the person at the terminal.
func (s *session) answerAgent(ctx context.Context, r *report.Report) error {
	s.exit = r.Exit()
	printSummary(s.promptScreen(), r)
	text, err := s.readLine(ctx, "your answer, or Enter for later:")
	if text != "" {
		return s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.AnswerAgent(ctx, r.ID, text, runs.Limits{}, options)
		})
	}
	if err == nil {
		s.stdout.line("next: %s", r.Next)
	}
	return err
}

func (s *session) listMail(ctx context.Context, _ []string) error {
	threads, err := s.app.Runs.Threads(ctx)
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			Threads []runs.Thread `json:"threads"`
		}{outcome: success, Threads: threads})
	case len(threads) == 0:
		s.stderr.line("no run has mail")
		return nil
	}
	rows := [][]string{{"RUN", "MESSAGES", "UNREAD", "FROM", "LAST"}}
	for _, thread := range threads {
		rows = append(rows, []string{
			thread.Run,
			strconv.Itoa(thread.Messages),
			strconv.Itoa(thread.Unread),
			sender(thread.Last),
			ansi.Truncate(oneLine(thread.Last.Text), 50, "…"),
		})
	}
	s.stdout.table(rows)
	return nil
}

func (s *session) showMail(ctx context.Context, args []string) error {
	thread, err := s.app.Runs.ReadMail(ctx, optional(args))
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			Messages []mail.Message `json:"messages"`
		}{outcome: success, Messages: thread})
	case len(thread) == 0:
		s.stderr.line("the run has no mail")
	}
	for _, message := range thread {
		mark := ""
		if message.Unread {
			mark = map[mail.Party]string{mail.Agent: ", new", mail.Operator: ", in no prompt yet"}[message.From]
		}
		s.stdout.field(
			string(message.Kind),
			"from %s, %s%s",
			s.stdout.paint(ansi.Cyan, sender(message)),
			humanize.Time(message.At),
			mark,
		)
		s.stdout.quote(message.Text)
	}
	return nil
}

func sender(message mail.Message) string {
	if message.From == mail.Operator {
		return "you"
	}
	return message.Agent + " (" + string(message.Role) + ")"
}

func (s *session) sendMail(ctx context.Context, args []string) error {
	run, err := s.app.Runs.SendMail(ctx, args[0], strings.Join(args[1:], " "))
	if err != nil {
		return err
	}
	notice, next := "it joins the run's next prompt, if another call is needed; `landrail steer` does not wait for one", run.Next
	if !run.State.AtWork() {
		notice = "the run is " + string(run.State) + ", so no agent reads it until the run continues"
		if run.Code == fault.AnswerNeeded {
			notice = "it does not answer the question that the run waits on"
		} else if run.OK {
			next = ""
		}
	}
	next = cmp.Or(next, "landrail revise "+run.ID+" NOTE")
	if s.json {
		return s.printJSON(struct {
			OK     bool   `json:"ok"`
			Run    string `json:"run"`
			Notice string `json:"notice"`
			Next   string `json:"next"`
		}{OK: true, Run: run.ID, Notice: notice, Next: next})
	}
	s.stdout.line("sent to run %s; %s", run.ID, notice)
	s.stdout.line("next: %s", next)
	return nil
}
