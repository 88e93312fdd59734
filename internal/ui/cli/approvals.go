package cli

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/task/approval"
)

func signoffFlags(flags *pflag.FlagSet) *tasks.Signoff {
	var signoff tasks.Signoff
	flags.StringVar(&signoff.By, "by", "", "approve as `NAME`, which the allowed signers must give your key")
	flags.StringVar(&signoff.Reason, "reason", "", "record `TEXT` with an approval or a denial")
	flags.IntVar(
		&signoff.TTL,
		"ttl-s",
		0,
		"let the approval last `SECONDS` (default: the task's timeout_s, or an hour)",
	)
	flags.StringVar(&signoff.Key, "signing-key", "", "sign the approval with the SSH key in `FILE`")
	return &signoff
}

func (s *session) taskApproveCommand() *cobra.Command {
	var choice tasks.TaskChoice
	command := &cobra.Command{
		Use:     "approve MANIFEST TASK",
		Short:   "Sign an approval for one execution of a task",
		Long:    "The approval is valid for this manifest, this folder, and the program and scripts as they are now.",
		Example: `  landrail task approve tasks.yaml deploy --reason "release 1.4"`,
		Args:    cobra.ExactArgs(2),
	}
	flags := command.Flags()
	flags.StringVar(&choice.Workflow, "workflow", "", "take the task from the workflow `ID`")
	flags.Int64Var(&choice.TimeoutMS, "timeout", 0, "approve an execution with this timeout, in `MS`")
	flags.StringVar(&choice.InstanceID, "instance-id", "", "approve an execution with this instance `ID`")
	signoff := signoffFlags(flags)
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		m, err := s.app.Tasks.LoadManifest(args[0], s.stdin)
		if err != nil {
			return err
		}
		s.printManifestWarnings(m.Warnings)
		choice.Task = args[1]
		grant, view, err := s.app.Tasks.ApproveTask(ctx, m, choice, *signoff)
		if err != nil {
			return err
		}
		if s.json {
			return s.printJSON(struct {
				outcome
				Approval approval.Grant `json:"approval"`
				Approved approval.View  `json:"approved"`
			}{outcome: success, Approval: grant, Approved: view})
		}
		s.printGrant(grant)
		s.stdout.quote(view.String())
		return nil
	})
	return command
}

func (s *session) printGrant(g approval.Grant) {
	s.stdout.line(
		"%s granted: one execution of %s/%s, by %s, until %s",
		g.ID,
		g.Workflow,
		g.Task,
		g.Approver,
		g.ExpiresAt.Local().Format(time.DateTime),
	)
}

func (s *session) printApproval(one approval.Approval, err error) error {
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			Approval approval.Approval `json:"approval"`
		}{outcome: success, Approval: one})
	case one.Status == approval.Granted:
		s.printGrant(one.Grant)
		s.stderr.line("next: run the task again, or resume its workflow")
	default:
		s.stdout.line("%s %s: %s/%s", one.ID, one.Status, one.Workflow, one.Task)
	}
	return nil
}

func (s *session) taskApprovalsCommand() *cobra.Command {
	command := s.listApprovalsCommand("approvals")
	command.Short = "List approvals, or revoke one"
	var by, reason string
	revoke := &cobra.Command{
		Use:     "revoke ID",
		Short:   "Revoke an approval that has not been used",
		Example: "  landrail task approvals revoke a3f09c1d27be4",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			if by != "" {
				reason += " (by " + by + ")"
			}
			return s.printApproval(s.app.Tasks.RevokeApproval(ctx, args[0], reason))
		}),
	}
	revoke.Flags().StringVar(&by, "by", "", "record `NAME` with the revocation, unsigned")
	revoke.Flags().StringVar(&reason, "reason", "", "record `TEXT` with the revocation")
	command.AddCommand(s.listApprovalsCommand("list"), revoke)
	return command
}

func (s *session) listApprovalsCommand(name string) *cobra.Command {
	var filter tasks.ApprovalFilter
	command := &cobra.Command{
		Use:     name,
		Short:   "List requests and grants, oldest first",
		Example: "  landrail task approvals list --status granted",
		Args:    cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error {
			approvals, err := s.app.Tasks.ListApprovals(ctx, filter)
			switch {
			case err != nil:
				return err
			case s.json:
				return s.printJSON(struct {
					outcome
					Approvals []approval.Approval `json:"approvals"`
				}{outcome: success, Approvals: approvals})
			case len(approvals) == 0:
				s.stderr.line("there are no approvals")
			}
			var rows [][]string
			for _, one := range approvals {
				rows = append(
					rows,
					[]string{
						one.ID,
						string(one.Status),
						one.Workflow + "/" + one.Task,
						one.Approver,
						humanize.Time(one.Since),
						one.Reason,
					},
				)
			}
			s.stdout.table(rows)
			return nil
		}),
	}
	flags := command.Flags()
	flags.StringVar(
		&filter.Status,
		"status",
		"",
		"only those with this `STATUS`: requested, granted, consumed, denied, revoked, withdrawn or expired",
	)
	flags.StringVar(&filter.Workflow, "workflow", "", "only those of the workflow `ID`")
	flags.StringVar(&filter.Task, "task", "", "only those of the task `ID`")
	return command
}
