package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/pack"
	"github.com/landrail/landrail/internal/app/packs"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
)

func (s *session) packCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pack",
		Short: "Give a run's agents a prompt, skills and sandboxed tools",
		Example: `  landrail pack create my-pack
  landrail pack build my-pack
  landrail pack grant my-pack
  landrail pack run my-pack "rename Load to Read"`,
		Args: cobra.NoArgs,
		RunE: s.helpOnly,
	}
	command.AddCommand(&cobra.Command{
		Use: "create DIR", Short: "Write an example pack in a new folder", Example: "  landrail pack create my-pack",
		Args: cobra.ExactArgs(1), RunE: s.action(s.createPack),
	}, &cobra.Command{
		Use: "build DIR", Short: "Check a pack and freeze it by digest", Example: "  landrail pack build my-pack",
		Args: cobra.ExactArgs(1), RunE: s.action(s.buildPack),
	}, s.packGrantCommand(), &cobra.Command{
		Use:     "revoke NAME",
		Short:   "End a pack's grant, also for runs under way",
		Example: "  landrail pack revoke my-pack",
		Args:    cobra.ExactArgs(1),
		RunE:    s.action(s.revokePack),
	}, &cobra.Command{
		Use: "list", Short: "List the packs that were built, and their grants", Example: "  landrail pack list",
		Args: cobra.NoArgs, RunE: s.action(s.listPacks),
	}, s.packRunCommand())
	return command
}

func (s *session) createPack(_ context.Context, args []string) error {
	dir, err := s.path(args[0])
	if err == nil {
		err = s.app.Packs.CreatePack(dir)
	}
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			Path string `json:"path"`
		}{outcome: success, Path: dir})
	}
	s.stdout.line("wrote an example pack; edit it, and then: %s", pack.Build{Source: dir}.Command())
	return nil
}

func (s *session) buildPack(ctx context.Context, args []string) error {
	dir, err := s.path(args[0])
	if err != nil {
		return err
	}
	built, err := s.app.Packs.BuildPack(ctx, dir)
	if err != nil {
		return err
	}
	return s.printPack(built)
}

func (s *session) printPack(p packs.Pack) error {
	if s.json {
		return s.printJSON(struct {
			outcome
			Pack packs.Pack `json:"pack"`
		}{outcome: success, Pack: p})
	}
	s.stdout.line("%s %.12s: %s", p.Name, p.Digest, packStatus(p))
	return nil
}

func packStatus(p packs.Pack) string {
	switch {
	case p.Problem != nil:
		return p.Problem.Message + "; next: " + p.Problem.Next
	case len(p.Tools) == 0:
		return "ready; it has no tools"
	}
	return "granted, with " + capabilityList(p.Granted)
}

func capabilityList(capabilities pack.Capabilities) string {
	return cmp.Or(strings.Join(capabilities, ", "), "nothing beyond its own files")
}

func (s *session) packGrantCommand() *cobra.Command {
	var (
		yes    bool
		denied []string
		digest string
	)
	command := &cobra.Command{
		Use:     "grant NAME",
		Short:   "Let a pack's tools run, with the capabilities that they request",
		Long:    "A grant is for the pack exactly as it was built. Any edit to it voids the grant.",
		Example: "  landrail pack grant my-pack --deny workspace:write",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			shown, err := s.app.Packs.ProposeGrant(args[0], denied)
			if err != nil {
				return err
			}
			if digest != "" && digest != shown.Digest {
				return fault.New(fault.ToolNotGranted, "the digest of pack %s is %s, not %s", shown.Name, shown.Digest, digest).
					Then("landrail pack grant %s", shown.Name)
			}
			if !s.json {
				printGrant(s.promptScreen(), shown)
			}
			if !yes && s.interactive() {
				yes, err = s.confirm(ctx, "Grant this to %s?", shown.Name)
			}
			if !yes {
				again := []string{"landrail", "pack", "grant", shown.Name, "--yes", "--digest", shown.Digest}
				for _, capability := range denied {
					again = append(again, "--deny", capability)
				}
				return cmp.Or[error](
					err,
					fault.New(fault.ToolNotGranted, "nothing was granted to pack %s", shown.Name).
						Then("%s", shellescape.QuoteCommand(again)),
				)
			}
			if err := s.app.Packs.GrantPack(ctx, shown); err != nil {
				return err
			}
			return s.printPack(shown)
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "grant it without asking")
	command.Flags().StringArrayVar(&denied, "deny", nil, "withhold a requested `CAPABILITY` (repeatable)")
	command.Flags().StringVar(&digest, "digest", "", "refuse unless the pack has this whole `DIGEST`")
	return command
}

func printGrant(out *screen, p packs.Pack) {
	out.field("pack", "%s, from %s", p.Name, p.Source)
	out.field("digest", "%s", p.Digest)
	out.field("files", "%s", strings.Join(p.Files, " "))
	for _, tool := range p.Tools {
		out.field("tool", "%s: %s", tool.Name, oneLine(tool.Description))
		out.field("", "runs %q", tool.Run)
		out.field("", "gets %s", capabilityList(tool.Capabilities.Within(p.Granted)))
	}
}

func (s *session) revokePack(ctx context.Context, args []string) error {
	if err := s.app.Packs.RevokePack(ctx, args[0]); err != nil {
		return err
	}
	if s.json {
		return s.printJSON(success)
	}
	s.stdout.line("%s has no grant now", args[0])
	return nil
}

func (s *session) listPacks(context.Context, []string) error {
	built, err := s.app.Packs.List()
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			Packs []packs.Pack `json:"packs"`
		}{outcome: success, Packs: built})
	}
	if len(built) == 0 {
		s.stdout.line("no pack has been built; begin with: landrail pack create my-pack")
	}
	for _, p := range built {
		s.stdout.line("%s %.12s: %s", p.Name, p.Digest, packStatus(p))
	}
	return nil
}

func (s *session) packRunCommand() *cobra.Command {
	request := &runs.Request{}
	command := &cobra.Command{
		Use:     "run NAME GOAL",
		Short:   "Start a run with a pack, as `landrail run --pack NAME` does",
		Example: `  landrail pack run my-pack "rename Load to Read"`,
		Args:    cobra.MinimumNArgs(1),
	}
	checkFlag(command, request)
	start := s.startCommand(command, request, agent.Roles()).RunE
	cobra.CheckErr(command.Flags().MarkHidden("pack"))
	command.RunE = func(command *cobra.Command, args []string) error {
		if request.Pack != "" || args[0] == "" {
			return errors.New("name the pack once, as the first argument")
		}
		request.Pack = args[0]
		return start(command, args[1:])
	}
	return command
}
