package diagnose

import (
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/check"
)

func TestServicesNeedARefusalAndAListener(t *testing.T) {
	listening := func() []int { return []int{5432} }
	for output, want := range map[string]int{
		"dial tcp 127.0.0.1:5432: connect: connection refused":                                  1,
		`connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused`: 1,
		"Error: connect ECONNREFUSED ::1:5432":                                                  1,
		"dial tcp 127.0.0.1:5433: connect: connection refused":                                  0,
		"want localhost:5432, got localhost:1":                                                  0,
	} {
		if got := (Failure{Output: output}).Services(listening, nil); len(got) != want {
			t.Errorf("%s: got %v", output, got)
		}
	}
}

func TestASettingKeepsWhatItsKeyHad(t *testing.T) {
	clues := append(Hosts([]string{"b.example:443"}), Clue{check.ExcludedFile, "app/[id]/.env", "app/[id]/.env", Fatal})
	got := Advise(clues, Granted{check.MissingHost: {"*.a.example"}})
	want := []check.Hint{
		{Kind: check.MissingHost, Subject: "b.example:443", Setting: `network: {checks: ["*.a.example", b.example]}`},
		{Kind: check.ExcludedFile, Subject: "app/[id]/.env", Setting: `checks_read: ["app/\\[id]/.env"]`, Cause: true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

func FuzzFailure(f *testing.F) {
	f.Add("cat 'a b' $HOME", "cat: 'a b': No such file\nsh: x: not found")
	f.Fuzz(func(t *testing.T, source, output string) {
		failure := Failure{source, output}
		for _, word := range slices.Concat(failure.Paths(), failure.Programs()) {
			if word.Text == "" {
				t.Error("an empty name")
			}
		}
	})
}
