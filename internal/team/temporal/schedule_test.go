package temporal

import (
	"slices"
	"testing"
)

func TestEitherDay(t *testing.T) {
	for cron, want := range map[string][]string{
		"@every 90s":  {"@every 90s"},
		"0 3 ? * mon": {"0 3 * * mon"},
		"5 0 3 1 * 1": {"5 0 3 1 * * *", "5 0 3 * * 1 *"},
		"0 3 1 * *":   {"0 3 1 * *"},
		"0 3 1 * mon": {"0 3 1 * *", "0 3 * * mon"},
	} {
		if got := eitherDay(cron); !slices.Equal(got, want) {
			t.Errorf("eitherDay(%q) = %q, want %q", cron, got, want)
		}
	}
}
