package step

import (
	"testing"

	"github.com/landrail/landrail/internal/run"
)

func TestQuotationsFromAnExamAreHidden(t *testing.T) {
	hide := quoteHider([]run.ExamFile{{
		Path: "tests/test_examiner.py",
		Content: "def test_leap_day():\n    # a date must survive a round trip\n" +
			"    assert parse('2024-02-29').day == 29\n",
	}}, "a date must survive a round trip")
	for text, want := range map[string]string{
		"test_leap_day in test_examiner.py fails":   "[hidden test] in [hidden test] fails",
		`see: assert parse( "2024-02-29" ).day`:     "see: [hidden test]",
		"a date must survive a round trip, and não": "a date must survive a round trip, and não",
		"parse rejects the last day of February":    "parse rejects the last day of February",
	} {
		if got := hide(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func FuzzParseExam(f *testing.F) {
	f.Add(`Here: {"tests": [{"path": "a_test.go", "content": "{\"tests\": []}"}]}`)
	f.Add(`{"tests": [{"path": 1`)
	f.Fuzz(func(t *testing.T, answer string) {
		if files, err := parseExam(answer); len(files) > maxExamFiles || err != nil && files != nil {
			t.Errorf("%d files, with the error %v", len(files), err)
		}
	})
}
