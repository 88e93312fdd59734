package adapter

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/agent"
)

const claudeSessionName = "projects/p/00000000-0000-4000-8000-000000000000.jsonl"

func TestOnlyASessionsOwnRegularFileIsRead(t *testing.T) {
	cases := map[string]struct {
		plant   func(file, login string) error
		want    string
		refused bool
	}{
		"half a last line": {
			plant: func(file, _ string) error { return os.WriteFile(file, []byte("{}\n{\"a"), 0o600) },
			want:  "{}\n",
		},
		"symlink":   {plant: func(file, _ string) error { return os.Symlink("../../.credentials.json", file) }},
		"hard link": {plant: func(file, login string) error { return os.Link(login, file) }},
		"pipe":      {plant: func(file, _ string) error { return syscall.Mkfifo(file, 0o600) }},
		"linked folder": {plant: func(file, login string) error {
			return errors.Join(
				os.Rename(login, filepath.Join(filepath.Dir(login), filepath.Base(file))),
				os.Remove(filepath.Dir(file)),
				os.Symlink("..", filepath.Dir(file)),
			)
		}},
		"too large": {
			plant: func(file, _ string) error {
				return errors.Join(os.WriteFile(file, nil, 0o600), os.Truncate(file, MaxSession+1))
			},
			refused: true,
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			file, login := filepath.Join(home, claudeSessionName), filepath.Join(home, ".credentials.json")
			err := errors.Join(
				os.MkdirAll(filepath.Dir(file), 0o700),
				os.WriteFile(login, []byte("{\"token\":1}\n"), 0o600),
				c.plant(file, login),
			)
			if err != nil {
				t.Fatal(err)
			}
			got, err := ReadSession(claude{}, home, claudeSessionName)
			if string(got.Lines) != c.want || (err != nil) != c.refused {
				t.Errorf("read %q, %v", got.Lines, err)
			}
		})
	}
}

func TestASessionCannotStandInForSettings(t *testing.T) {
	lines := []byte("{}\n")
	if !Resumable(claude{}, Session{Name: claudeSessionName, Lines: lines}) {
		t.Error("a good session is refused")
	}
	for _, bad := range []Session{
		{Name: "settings.json", Lines: lines},
		{Name: "projects/../00000000-0000-4000-8000-000000000000.jsonl", Lines: lines},
		{Name: claudeSessionName, Lines: []byte("{\n")},
		{Name: claudeSessionName},
	} {
		if Resumable(claude{}, bad) {
			t.Errorf("%s with %q is taken", bad.Name, bad.Lines)
		}
	}
}

func TestCodexsEarlierTokensAreNotCountedAgain(t *testing.T) {
	earlier := &Session{Lines: []byte(`{"type":"event_msg","payload":{"info":{"total_token_usage":` +
		`{"input_tokens":200,"cached_input_tokens":80,"output_tokens":40}}}}` + "\n")}
	own := agent.Usage{Input: 60, Cached: 40, Output: 20}
	for reported, want := range map[agent.Usage]agent.Usage{
		{Input: 180, Cached: 120, Output: 60}: own,
		{Input: 120, Cached: 80, Output: 40}:  {},
		own:                                   own, // a CLI that counts from zero
	} {
		if got := OwnUsage(codex{}, earlier, reported); got != want {
			t.Errorf("of %+v, counted %+v", reported, got)
		}
	}
}
