package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

func (s *session) whoamiCommand() *cobra.Command {
	return s.withGateTrial(s.whoami, &cobra.Command{
		Use:   "whoami MANIFEST TASK",
		Short: "Show who a task would act as, without running it",
		Long: "It asks the task's provider for real credentials, and prints none of them.\n" +
			"The secrets that the manifest names go to the endpoint that it names.",
		Example: "  landrail task whoami tasks.yaml deploy",
	})
}

func (s *session) whoami(ctx context.Context, m *manifest.Manifest, request execute.WhoamiRequest) error {
	who, err := s.app.Site.Whoami(ctx, m, request)
	if err != nil {
		return err
	}
	return s.printWho(who)
}

func (s *session) printWho(who *execute.Who) error {
	if s.json {
		return s.printJSON(struct {
			outcome
			*execute.Who
		}{outcome: success, Who: who})
	}
	show := func(label, text string) {
		if text != "" {
			s.stdout.field(label, "%s", oneLine(text))
		}
	}
	id := who.Identity
	show("acts as", cmp.Or(id.Subject.Principal, "nobody that the manifest names"))
	if id.Subject.Asserted != id.Subject.Principal {
		show("asserted", id.Subject.Asserted)
	}
	show("issuer", id.Subject.Issuer)
	show("provider", id.Provider)
	show("trust", string(id.Trust.Effective))
	for _, hop := range id.Chain {
		show("via", cmp.Or(hop.Principal, "someone unnamed")+" ("+hop.Grant+")")
	}
	for _, name := range slices.Sorted(maps.Keys(id.Credentials)) {
		held := id.Credentials[name]
		if len(held.Scopes) > 0 {
			name += ", for " + strings.Join(held.Scopes, " ")
		}
		if !held.ExpiresAt.IsZero() {
			name += ", until " + held.ExpiresAt.Format(time.RFC3339)
		}
		show("holds", name)
	}
	show("env", strings.Join(who.Env, " "))
	show("files", strings.Join(who.Files, " "))
	if who.Stdin {
		show("stdin", "a bound value")
	}
	for _, warning := range id.Warnings {
		show("warning", warning)
	}
	return nil
}
