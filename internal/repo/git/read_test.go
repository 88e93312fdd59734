package git_test

import (
	"bufio"
	"errors"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/testenv"
)

func TestEachReportsGitsFailure(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	err := git.Private(testenv.Env(t), t.TempDir()).Each(t.Context(), func(string) {}, "ls-files", "-z")
	if proc.ExitCode(err) != 128 {
		t.Errorf("got %v, want git's exit status", err)
	}
}

func TestReadStopsGitAtTheReadersError(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	stop := errors.New("stop")
	moreThanAPipeHolds := strings.NewReader(strings.Repeat("line\n", 1<<20))
	err := git.User(testenv.Env(t), t.TempDir()).Stdin(moreThanAPipeHolds).Read(t.Context(), func(out *bufio.Reader) error {
		_, err := out.ReadByte()
		return errors.Join(err, stop)
	}, "stripspace")
	if !errors.Is(err, stop) {
		t.Errorf("got %v, want the reader's error", err)
	}
}
