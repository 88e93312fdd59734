package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/store/evidence"
)

func (s *session) verifyCommand() *cobra.Command {
	var request history.VerifyRequest
	command := &cobra.Command{
		Use:   "verify [COMMIT|FILE]",
		Short: "Check the signed evidence of a commit, a run or a task, offline",
		Long: "It exits with 0 only if the evidence is whole, is about what was named, and has a trusted signer.\n" +
			"In another clone, first: git fetch origin +refs/notes/landrail:refs/notes/landrail-remote",
		Example: `  landrail verify HEAD
  landrail verify 3f2a1c9 --allowed-signers ~/team/allowed_signers
  landrail verify --run 12`,
		Args: cobra.MaximumNArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			request.Target = optional(args)
			result, err := s.app.History.Verify(ctx, request)
			if err != nil {
				return err
			}
			return s.printVerification(result)
		}),
	}
	command.Flags().StringVar(&request.Run, "run", "", "check the evidence of the landed `RUN`")
	command.Flags().StringVar(&request.Execution, "execution", "", "check the evidence of the task's execution `ID`")
	command.Flags().StringVar(&request.AllowedSigners, "allowed-signers", "",
		"trust only the keys in `FILE`, in OpenSSH's format")
	command.MarkFlagsMutuallyExclusive("run", "execution")
	return command
}

func (s *session) printVerification(result *history.Verification) error {
	if s.json {
		return s.printJSON(verification{outcome: s.outcomeOf(result.Fault), Verification: result})
	}
	if result.Run != nil {
		s.printRunEvidence(*result.Run, result.Differences)
	} else {
		s.printTaskEvidence(*result.Task)
	}
	if result.File != "" {
		s.stdout.field("file", "%s", result.File)
	}
	if result.Fault != nil {
		s.stdout.field("signer", "NOT TRUSTED: %s", result.Signer.Fingerprint)
		return result.Fault
	}
	s.stdout.field("signer", "trusted: %s %s", result.Signer.Principal, result.Signer.Fingerprint)
	return nil
}

type verification struct {
	outcome
	*history.Verification
}

func (s *session) printRunEvidence(run evidence.Run, differences []string) {
	out := s.stdout
	if run.Commit == "" {
		out.field("run", "%s, applied to the working files", run.Run)
	} else {
		out.field("run", "%s, landed as commit %s", run.Run, run.Commit)
	}
	if trees := run.Trees; len(differences) == 0 {
		out.field("trees", "one tree was tested, reviewed, accepted and landed: %.7s", trees.Landed)
	} else {
		out.field("trees", "not one: tested %.7s, reviewed %.7s, accepted %.7s, landed %.7s",
			cmp.Or(trees.Tested, "none"), cmp.Or(trees.Reviewed, "none"), trees.Accepted, trees.Landed)
	}
	for _, why := range differences {
		out.field("", "%s", why)
	}
	var agents, decisions []string
	for _, call := range run.Calls {
		if part := call.Agent + " (" + call.Role + ")"; !slices.Contains(agents, part) {
			agents = append(agents, part)
		}
	}
	if run.Assurance != "" {
		out.field("tests", "%s", run.Assurance)
	}
	out.field("agents", "%s", strings.Join(agents, ", "))
	if run.Team != nil {
		s.printWorkers(run.Team.Workers)
	}
	for _, check := range run.Checks {
		out.field(
			"check",
			"%s: %s (base: %s)",
			cmp.Or(check.Name, check.Command, check.CommandDigest),
			check.Result,
			check.Base,
		)
	}
	independence := "not independent"
	if run.Review.Independent {
		independence = "independent"
	}
	out.field("review", "%s by %s, %s", run.Review.Verdict, run.Review.Agent, independence)
	out.field("sandbox", "%s; permissions %s", run.Sandbox.Backend, run.Sandbox.Permissions)
	const shown = 5
	if view := run.View; view.ExcludedCount > 0 {
		out.field(
			"excluded",
			"%d in all: %s",
			view.ExcludedCount,
			strings.Join(view.Excluded[:min(len(view.Excluded), shown)], ", "),
		)
	}
	for _, decision := range run.Decisions {
		decisions = append(decisions, decision.Kind)
	}
	out.field("decided", "%s", strings.Join(decisions, ", "))
	if len(run.Flags) > 0 {
		out.field("warnings", "%s", strings.Join(run.Flags, ", "))
	}
}

func (s *session) printWorkers(workers []evidence.Worker) {
	for _, worker := range workers {
		steps := slices.Clone(worker.Steps)
		for _, step := range worker.Unfinished {
			steps = append(steps, step+" (unfinished)")
		}
		s.stdout.field(
			"worker",
			"%s %s: %s",
			cmp.Or(worker.Name, "unnamed"),
			worker.Fingerprint,
			cmp.Or(strings.Join(steps, ", "), "no step"),
		)
	}
}

func (s *session) printTaskEvidence(task evidence.Task) {
	ending := func(result evidence.Result) string {
		if result.Succeeded {
			return "succeeded"
		}
		return strings.TrimSpace("failed " + result.Code)
	}
	s.stdout.field("task", "%s/%s, execution %s", task.Workflow, task.Task, task.Execution)
	s.stdout.field("manifest", "%s", task.ManifestDigest)
	s.stdout.field("result", "%s, at %s", ending(task.Result), task.Finished.Format(time.RFC3339))
	if task.Verify != nil {
		s.stdout.field("verify", "%s", ending(*task.Verify))
	}
	if task.Sandbox != "" {
		s.stdout.field("sandbox", "%s", task.Sandbox)
	}
}
