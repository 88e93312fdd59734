package diagnose

import (
	"slices"
	"testing"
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
	clues := append(Hosts([]string{"b.example:443"}), Clue{Excluded, "app/[id]/.env", "app/[id]/.env", Fatal})
	got := Advise(clues, Granted{Host: {"*.a.example"}})
	want := []Hint{
		{Host, "b.example:443", `network: {checks: ["*.a.example", b.example]}`, false},
		{Excluded, "app/[id]/.env", `checks_read: ["app/\\[id]/.env"]`, true},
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
