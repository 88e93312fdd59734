package run

import (
	"reflect"
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/config"
)

// A team's worker compares Grants with what it allows, so a field that is left out would be allowed unseen.
func TestGrantsMissesNoField(t *testing.T) {
	var access Access
	var want, got []string
	eachString(reflect.ValueOf(&access).Elem(), "", func(path string, field reflect.Value) {
		field.SetString(path)
		want = append(want, path)
	})
	for _, grant := range access.Grants() {
		got = append(got, grant.Values...)
	}
	slices.Sort(want)
	slices.Sort(got)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("Grants lists %q, want %q", got, want)
	}
}

func TestOnlyAccessForChecksOpensThem(t *testing.T) {
	some := []string{"x"}
	closed := Access{Network: config.Network{Setup: some, Implementer: some}}
	if closed.For(config.Check{}).OpensChecks() {
		t.Error("the hosts of other steps open the checks")
	}
	for _, open := range []Access{
		{Network: config.Network{Checks: some}},
		closed.For(config.Check{Services: some}),
		closed.For(config.Check{Env: some}),
		closed.For(config.Check{Read: some}),
	} {
		if !open.OpensChecks() {
			t.Errorf("%+v does not open the checks", open)
		}
	}
}
