package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (s *session) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [GOAL]",
		Short: "Have agents make a change, check it and review it",
		Long:  "With no goal, on a terminal, landrail opens your editor so that you can write one.",
		Example: `  landrail run "fix the flaky retry test"
  landrail run --goal-file task.md --check "make test" --scope "src/**"
  landrail run --agent implementer=codex --agent reviewer=claude "add a --verbose flag"
  landrail run --attach mockup.png --model opus "build this page"
  landrail run --race claude,codex "speed up the parser"`,
	}
	request := &runs.Request{}
	flags := command.Flags()
	checkFlag(command, request)
	flags.StringArrayVar(&request.Scope, "scope", nil, "allow changes only to paths that match `GLOB` (repeatable)")
	flags.BoolVar(&request.Plan, "plan", false, "make a plan first, whatever the effort")
	flags.BoolVar(&request.NoPlan, "no-plan", false, "make no plan, whatever the effort")
	flags.BoolVar(&request.ApprovePlan, "approve-plan", false, "make a plan, and wait for you to approve or edit it")
	flags.BoolVar(
		&request.InPlace,
		"in-place",
		false,
		"include your uncommitted files, and copy the edits into your checkout after each call",
	)
	flags.StringVar(&request.After, "after", "", "wait in the background until `RUN` has landed, and start from there")
	flags.StringVar(&request.On, "on", "", "start from the candidate of `RUN`, before it has landed")
	flags.BoolVar(&request.Stack, "stack", false, "make a plan, and then one run and one commit for each of its steps")
	flags.StringVar(&request.Model, "model", "", "have the implementer use the model `NAME`")
	flags.BoolVar(&request.Examine, "examine", false, "have another vendor write tests that the implementer never sees")
	flags.String("issue", "", "take the goal from the forge's `ISSUE`, given by number or URL")
	s.raceFlag(command)
	flags.Bool("init-repo", false, "if this folder is not a git repository, first make it one")
	command.MarkFlagsMutuallyExclusive("plan", "no-plan")
	command.MarkFlagsMutuallyExclusive("approve-plan", "no-plan")
	return s.startCommand(command, request, agent.Roles())
}

func (s *session) askCommand() *cobra.Command {
	return s.startCommand(&cobra.Command{
		Use:     "ask QUESTION",
		Short:   "Have an agent answer a question about the repository, read-only",
		Long:    "The answer goes to stdout. `landrail revise RUN QUESTION` asks a follow-up.",
		Example: `  landrail ask "where are retries configured?"`,
	}, &runs.Request{Kind: run.KindQuestion}, []agent.Role{agent.Advisor})
}

func (s *session) reviewCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "review [REF]",
		Short: "Check and review a branch of your own, read-only",
		Long: `Review the commits that REF, or else HEAD, has beyond the default branch or --base.
A REF with nothing beyond the default branch is taken as the base.`,
		Example: `  landrail review
  landrail review fix-retry --base release --goal-file purpose.md`,
		Args: cobra.MaximumNArgs(1),
	}
	request := &runs.Request{Kind: run.KindReview}
	checkFlag(command, request)
	return s.startCommand(command, request, []agent.Role{agent.Reviewer})
}

func checkFlag(command *cobra.Command, request *runs.Request) {
	command.Flags().StringArrayVar(&request.Checks, "check", nil,
		"a shell `COMMAND` that must pass, in place of the repository's checks (repeatable)")
}

// startCommand gives a command that starts a run the flags and the body that all such commands share.
func (s *session) startCommand(command *cobra.Command, request *runs.Request, roles []agent.Role) *cobra.Command {
	var (
		goalFile, effort string
		agents           []string
		dryRun, detach   bool
	)
	flags := command.Flags()
	flags.BoolVar(&request.Seal, "seal", false, "keep the prompts, transcripts and logs encrypted in the vault")
	flags.StringVar(&goalFile, "goal-file", "", "read the goal from `FILE`, or from stdin with -")
	flags.StringArrayVar(&agents, "agent", nil, "give a role to an agent, as `ROLE=NAME` (repeatable)")
	flags.StringVar(
		&effort,
		"effort",
		"auto",
		"the effort `LEVEL` (auto, low, medium or high), which picks the models and whether to plan",
	)
	flags.StringVar(&request.Pack, "pack", "", "give the agents the pack `NAME`")
	flags.StringVar(&request.Base, "base", "", "start from `REF`")
	if request.Kind != run.KindReview {
		flags.BoolVar(&request.Dirty, "dirty", false, "include your uncommitted files")
		flags.StringVar(&request.Named, "as", "", "give the work to the named agent `NAME` of your configuration")
		cobra.CheckErr(command.RegisterFlagCompletionFunc("as", s.completeNamed))
	}
	reviewers := 1
	if request.Kind != run.KindQuestion {
		flags.IntVar(&reviewers, "reviewers", 1, "have `N` reviewers judge the change side by side")
	}
	flags.BoolVar(&dryRun, "dry-run", false, "show what would run, and start nothing")
	flags.BoolVar(&detach, "detach", false, "join the queue, and continue in the background")
	flags.BoolVar(&request.Local, "local", false, "work on this machine, although your engine is temporal")
	attachments := s.attachFlag(flags)
	limits := limitFlags(flags)
	command.ValidArgsFunction = cobra.NoFileCompletions
	cobra.CheckErr(command.RegisterFlagCompletionFunc("agent", s.completeRoles(roles)))
	cobra.CheckErr(
		command.RegisterFlagCompletionFunc(
			"effort",
			cobra.FixedCompletions(efforts, cobra.ShellCompDirectiveNoFileComp),
		),
	)

	command.RunE = s.action(func(ctx context.Context, args []string) (err error) {
		if request.Kind == run.KindReview {
			request.Head, args = optional(args), nil
			if goalFile == "" {
				args = []string{runs.ReviewGoal}
			}
		}
		request.Agents, err = parseAgents(agents, roles)
		if err != nil {
			return err
		}
		request.Effort, err = parseEffort(effort)
		if err != nil {
			return err
		}
		request.Limits = limits()
		if flags.Changed("reviewers") {
			request.Reviewers = &reviewers
		}
		if request.Attach, err = attachments(); err != nil {
			return err
		}
		err = interruptible(ctx, func() (err error) {
			request.Goal, err = s.goal(args, goalFile)
			return err
		})
		if err != nil {
			return err
		}
		if flags.Changed("issue") {
			if err := s.takeIssue(ctx, request, flags.Lookup("issue").Value.String()); err != nil {
				return err
			}
		} else if request.Kind == "" && len(args) == 0 && goalFile == "" && !dryRun && s.streams().Terminal {
			var draft string
			request.Goal, draft, err = s.app.Runs.WriteGoal(ctx, s.streams())
			defer func() { s.settleGoalDraft(draft, err) }()
			if err != nil {
				return err
			}
		}
		initRepo, _ := flags.GetBool("init-repo") // only `landrail run` has this flag
		if initRepo && !dryRun && strings.TrimSpace(request.Goal) != "" {
			if err := s.app.Setup.InitRepo(ctx, s.interactive()); err != nil {
				return err
			}
		}
		if names := rivalNames(command); names != nil {
			return s.startRace(ctx, *request, names, dryRun, detach)
		}
		return s.start(ctx, *request, dryRun, detach)
	})
	return command
}

// takeIssue makes an issue the request's goal, and tells the person what was left out of it.
func (s *session) takeIssue(ctx context.Context, request *runs.Request, reference string) (err error) {
	var notices []string
	*request, notices, err = s.app.Runs.FromIssue(ctx, *request, reference)
	for _, notice := range notices {
		s.stderr.line("%s", notice)
	}
	return err
}

func (s *session) start(ctx context.Context, request runs.Request, dryRun, detach bool) error {
	request.Foreground = !detach
	propose := s.app.Runs.ProposeConfined
	if dryRun {
		propose = s.app.Runs.Propose
	}
	draft, err := propose(ctx, request)
	if s.interactive() && !dryRun && needsOnboarding(err) {
		if err = s.onboard(ctx, request); err == nil {
			draft, err = propose(ctx, request)
		}
	}
	if err != nil {
		return err
	}
	if dryRun {
		return s.printDryRun(draft)
	}
	printHeader(s.stderr, draft)
	if !detach && request.After == "" {
		return s.work(
			ctx,
			func(options runs.Options) (*report.Report, error) { return s.app.Runs.Start(ctx, draft, options) },
		)
	}
	return s.printDetached(s.app.Runs.Start(ctx, draft, runs.Options{Detach: true}))
}

// needsOnboarding reports whether onboarding could fix err.
func needsOnboarding(err error) bool {
	return fault.Is(err, fault.AgentUnvetted) || fault.Is(err, fault.AuthMissing)
}

var efforts = []string{"auto", string(agent.Low), string(agent.Medium), string(agent.High)}

func parseEffort(level string) (agent.Effort, error) {
	switch slices.Index(efforts, level) {
	case -1:
		return "", fault.New(fault.Usage, "--effort is one of %s, not %q", strings.Join(efforts, ", "), level).
			Then("landrail run --help")
	case 0:
		return "", nil
	}
	return agent.Effort(level), nil
}

func (s *session) completeRoles(roles []agent.Role) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) (pairs []cobra.Completion, _ cobra.ShellCompDirective) {
		names, directive := s.completeAgents(command, nil, typed)
		for _, role := range roles {
			for _, name := range names {
				pairs = append(pairs, string(role)+"="+name)
			}
		}
		return pairs, directive
	}
}

// parseAgents takes a bare name too, where there is only one role.
func parseAgents(pairs []string, roles []agent.Role) (map[agent.Role]string, error) {
	chosen := map[agent.Role]string{}
	for _, pair := range pairs {
		role, name, paired := strings.Cut(pair, "=")
		if !paired && len(roles) == 1 {
			role, name = string(roles[0]), pair
		}
		if name == "" || !slices.Contains(roles, agent.Role(role)) {
			return nil, fault.New(fault.Usage, "--agent takes ROLE=NAME with a role of %s, not %q", roles, pair).
				Then("landrail agents list")
		}
		chosen[agent.Role(role)] = name
	}
	return chosen, nil
}
