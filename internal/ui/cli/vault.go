package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/setup"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/store/vault"
)

func (s *session) vaultCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "vault",
		Short: "Keep keys, logins and logs encrypted",
		Long:  "A passphrase or a value is typed at a prompt or read from stdin, and is never an argument.",
		Example: `  landrail vault init
  landrail vault set anthropic`,
		Args: cobra.NoArgs,
	}
	list := &cobra.Command{
		Use:     "list",
		Short:   "List the names in the vault",
		Example: "  landrail vault list",
		Args:    cobra.NoArgs,
	}
	list.RunE = s.action(func(context.Context, []string) error { return s.printVault() })
	command.RunE = list.RunE
	command.AddCommand(
		s.vaultInitCommand(),
		s.vaultSetCommand(),
		list,
		s.vaultRemoveCommand(),
		s.vaultLockCommand(),
		s.vaultUnlockCommand(),
	)
	return command
}

func durationFlag(command *cobra.Command) *time.Duration {
	return command.Flags().Duration("for", vault.UsualUnlock, "stay unlocked for `TIME`, at most 24h")
}

func (s *session) vaultInitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Make the vault, and unlock it",
		Long:  "Nothing can recover a vault whose passphrase or keyring entry is lost.",
		Example: `  landrail vault init
  landrail vault init --keyring`,
		Args: cobra.NoArgs,
	}
	duration := durationFlag(command)
	keyring := command.Flags().Bool("keyring", false, "keep its key in the system keyring, in place of a passphrase")
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		guard := vault.Passphrase
		if *keyring {
			guard = vault.Keyring
		}
		passphrase := func() (string, error) { return s.newPassphrase(ctx) }
		if err := s.app.Setup.InitVault(ctx, guard, passphrase, *duration); err != nil {
			return err
		}
		return s.printVault()
	})
	return command
}

func (s *session) vaultUnlockCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "unlock",
		Short:   "Unlock the vault for a time",
		Example: "  landrail vault unlock --for 8h",
		Args:    cobra.NoArgs,
	}
	duration := durationFlag(command)
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		passphrase := func() (string, error) { return s.readSecret(ctx, "passphrase:") }
		if err := s.app.Setup.UnlockVault(ctx, passphrase, *duration); err != nil {
			return err
		}
		return s.printVault()
	})
	return command
}

func (s *session) vaultLockCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "lock", Short: "Lock the vault now", Long: "A run in progress keeps its access until it stops.",
		Example: "  landrail vault lock", Args: cobra.NoArgs,
	}
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		return s.printVaultChange(s.app.Setup.LockVault(ctx), "locked")
	})
	return command
}

func (s *session) vaultSetCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "set NAME",
		Short: "Store a value from a prompt or stdin",
		Example: `  landrail vault set anthropic
  landrail vault set deploy/key < key.pem`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(
					"give one name; the value comes from a prompt or stdin, since others can see arguments",
				)
			}
			return nil
		},
	}
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		var value string
		err := s.app.Setup.SetVaultValue(ctx, args[0], func() (_ string, err error) {
			value, err = s.readSecret(ctx, "value of "+args[0]+":")
			return value, err
		})
		if err == nil && len(strings.TrimSpace(value)) < redact.MinLength {
			s.stderr.line("note: a value of under %d bytes is not redacted from output", redact.MinLength)
		}
		return s.printVaultChange(err, "stored "+args[0])
	})
	return command
}

func (s *session) vaultRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "remove NAME",
		Short:   "Delete a value",
		Example: "  landrail vault remove anthropic",
		Args:    cobra.ExactArgs(1),
	}
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		return s.printVaultChange(s.app.Setup.RemoveVaultValue(ctx, args[0]), "removed "+args[0])
	})
	return command
}

func (s *session) printVaultChange(failure error, done string) error {
	if failure != nil {
		return failure
	}
	if s.json {
		return s.printJSON(success)
	}
	s.stdout.line("%s", done)
	return nil
}

func (s *session) printVault() error {
	report, err := s.app.Setup.Vault()
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			*setup.VaultReport
		}{outcome: success, VaultReport: report})
	}
	s.stderr.line("unlocked until %s", report.Until.Local().Format(time.DateTime))
	for _, name := range report.Names {
		s.stdout.line("%s", name)
	}
	return nil
}
