package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/policy"
)

// A gateTrial tries one of a task's gates, and prints the result.
type gateTrial func(context.Context, *manifest.Manifest, execute.WhoamiRequest) error

// taskGateCommands try a task's gates without running it. They have agentcli's names.
func (s *session) taskGateCommands() []*cobra.Command {
	group := func(name, short string, commands ...*cobra.Command) *cobra.Command {
		parent := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: s.helpOnly}
		parent.Example = commands[0].Example
		parent.AddCommand(commands...)
		return parent
	}
	return []*cobra.Command{
		group("identity", "Try a task's identity",
			s.withGateTrial(s.resolveIdentity, &cobra.Command{
				Use:     "resolve MANIFEST TASK",
				Short:   "Show who a task would act as, like whoami, with agentcli's JSON",
				Example: "  landrail task identity resolve tasks.yaml deploy",
			}),
			s.withGateTrial(s.validateDelegation, &cobra.Command{
				Use:     "validate-delegation MANIFEST TASK",
				Short:   "Check a task's chain of delegations against its policy",
				Example: "  landrail task identity validate-delegation tasks.yaml deploy",
			})),
		group("authorization", "Try a task's policy engine",
			s.withGateTrial(s.evaluatePolicy, &cobra.Command{
				Use:     "evaluate MANIFEST TASK",
				Short:   "Ask a task's policy engine for its decision",
				Long:    "A denial is a result and not an error, so the exit status is 0.",
				Example: "  landrail task authorization evaluate tasks.yaml deploy",
			})),
		group("authorization-proof", "Try a task's proof",
			s.withGateTrial(s.verifyProof, &cobra.Command{
				Use:     "verify MANIFEST TASK",
				Short:   "Verify the proof that someone authorized the manifest",
				Example: "  landrail task authorization-proof verify tasks.yaml deploy",
			})),
	}
}

// withGateTrial gives a command the arguments, flags and body that all trials of a gate share.
func (s *session) withGateTrial(try gateTrial, command *cobra.Command) *cobra.Command {
	request := execute.WhoamiRequest{ByPerson: true}
	command.Args = cobra.ExactArgs(2)
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		m, err := s.app.Tasks.LoadManifest(args[0], s.stdin)
		if err != nil {
			return err
		}
		request.Task = args[1]
		return try(ctx, m, request)
	})
	command.Flags().StringVar(&request.Workflow, "workflow", "", "the workflow's `ID`, when there are several")
	command.Flags().BoolVar(&request.AllowCommands, "allow-commands", false,
		"run the manifest's commands that print secrets")
	return command
}

func (s *session) resolveIdentity(ctx context.Context, m *manifest.Manifest, request execute.WhoamiRequest) error {
	who, err := s.app.Site.Whoami(ctx, m, request)
	if err != nil {
		return err
	}
	if !s.json {
		return s.printWho(who)
	}
	return s.printJSON(struct {
		outcome
		execute.Resolution
	}{outcome: success, Resolution: who.Resolution()})
}

func (s *session) validateDelegation(ctx context.Context, m *manifest.Manifest, request execute.WhoamiRequest) error {
	who, err := s.app.Site.Whoami(ctx, m, request)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			Delegation execute.Delegation `json:"delegation"`
		}{outcome: success, Delegation: who.Delegation()})
	}
	s.stdout.line("the delegation chain is valid; its depth is %d", who.Delegation().Depth)
	return nil
}

func (s *session) evaluatePolicy(ctx context.Context, m *manifest.Manifest, request execute.WhoamiRequest) error {
	decision, err := s.app.Site.AskPolicy(ctx, m, request)
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			Authorization *policy.Decision `json:"authorization"`
		}{outcome: success, Authorization: decision})
	case decision == nil:
		s.stdout.line("task %s names no policy engine", request.Task)
		return nil
	}
	s.stdout.field("decision", "%s", decision.Outcome)
	if decision.Reason != "" {
		s.stdout.field("reason", "%s", oneLine(decision.Reason))
	}
	if decision.Warning != "" {
		s.stdout.field("warning", "%s", oneLine(decision.Warning))
	}
	return nil
}

func (s *session) verifyProof(ctx context.Context, m *manifest.Manifest, request execute.WhoamiRequest) error {
	checked, err := s.app.Site.CheckProof(ctx, m, request)
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			*execute.ProofCheck
		}{outcome: success, ProofCheck: checked})
	case checked.Proof == nil || checked.Proof.Method == "none":
		s.stdout.line("task %s has no proof to verify", request.Task)
	default:
		s.stdout.line("the proof of task %s holds for the manifest %s", request.Task, checked.Digest)
	}
	return nil
}

// taskVerifyCommand is `verify --execution` as agentcli spells it.
func (s *session) taskVerifyCommand() *cobra.Command {
	var request history.VerifyRequest
	command := &cobra.Command{
		Use:     "verify EXECUTION",
		Short:   "Check the signed evidence of a task's execution, offline",
		Example: "  landrail task verify e4f1c0a29b7d4e6f8a3b5c7d9e1f2a4b",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			if request.Execution = args[0]; request.Execution == "" {
				return fault.New(fault.Usage, "the execution's id is empty").Then("landrail task status")
			}
			result, err := s.app.History.Verify(ctx, request)
			if err != nil {
				return err
			}
			return s.printVerification(result)
		}),
	}
	command.Flags().StringVar(&request.AllowedSigners, "allowed-signers", "",
		"trust only the keys in `FILE`, in OpenSSH's format")
	return command
}

// taskAuditCommand is the listing of `audit` as agentcli spells it.
func (s *session) taskAuditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "audit",
		Short:   "List the journal's last entries, as landrail audit does",
		Example: "  landrail task audit --limit 10",
		Args:    cobra.NoArgs,
	}
	limit := command.Flags().Uint16("limit", 50, "list the last `N` entries; 0 lists all")
	command.RunE = s.action(func(ctx context.Context, _ []string) error { return s.listJournal(ctx, "", int(*limit)) })
	return command
}
