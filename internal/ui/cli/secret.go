package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/store/vault"
)

// promptLimit is where the terminal's line editor begins to drop what is typed.
const promptLimit = 4096

// readSecret takes a line from the terminal without showing it, or else all of stdin.
func (s *session) readSecret(ctx context.Context, question string) (string, error) {
	if !term.IsTerminal(int(s.stdin.Fd())) {
		return s.pipedSecret(ctx)
	}
	if !s.interactive() {
		return "", fault.New(fault.Usage, "cannot prompt for the secret with --json or a redirected stderr").
			Then("pipe the secret to stdin")
	}
	var secret string
	err := s.inRawMode(ctx, func() (err error) {
		editor := term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{Reader: s.stdin, Writer: s.stderr}, "")
		secret, err = editor.ReadPassword(question + " ")
		dropTypedAhead(s.stdin) // the rest of a paste must not reach the shell
		return err
	})
	if errors.Is(err, io.EOF) {
		return "", undecided()
	} else if err != nil {
		return "", err
	}
	if utf8.RuneCountInString(secret) >= promptLimit {
		return "", fault.New(fault.InvalidInput, "a prompt takes fewer than %d characters", promptLimit).
			Then("landrail vault set NAME < FILE")
	}
	if strings.HasPrefix(secret, "-----BEGIN ") && strings.HasSuffix(secret, "-----") &&
		strings.Count(secret, "-----") == 2 {
		return "", fault.New(fault.InvalidInput, "a prompt takes one line, and that is the first of several").
			Then("landrail vault set NAME < FILE")
	}
	return secret, nil
}

// pipedSecret drops the line ending of a single line. Several lines, such as a
// private key, keep their last.
func (s *session) pipedSecret(ctx context.Context) (string, error) {
	var data []byte
	if err := interruptible(ctx, func() (err error) {
		data, err = io.ReadAll(io.LimitReader(s.stdin, vault.MaxValue+1))
		return err
	}); err != nil {
		return "", err
	}
	if len(data) > vault.MaxValue {
		return "", fault.New(fault.InvalidInput, "stdin holds more than %d KiB", vault.MaxValue>>10).
			Then("landrail vault --help")
	}
	text, err := safetext.Decode(data)
	if err != nil {
		return "", fault.New(fault.InvalidInput, "stdin: %w", err).Then("pipe it as text, through base64 if needed")
	}
	if line := strings.Trim(text, "\r\n"); !strings.Contains(line, "\n") {
		return line, nil
	}
	return text, nil
}

// newPassphrase reads a new passphrase, and asks for it twice if it is typed at a prompt.
func (s *session) newPassphrase(ctx context.Context) (string, error) {
	first, err := s.readSecret(ctx, "new passphrase:")
	if err != nil || !s.interactive() {
		return first, err
	}
	second, err := s.readSecret(ctx, "again:")
	if err == nil && second != first {
		err = fault.New(fault.InvalidInput, "the two passphrases differ; no vault was made").Then("landrail vault init")
	}
	return first, err
}
