package policy

import (
	"encoding/json"
	"testing"

	"github.com/landrail/landrail/internal/task/manifest"
)

func FuzzOnlyAClearYesPermits(f *testing.F) {
	for _, seed := range []string{`true`, `"permit"`, `{"allow": true, "reason": "r"}`, `{"allow": "true"}`, `[true]`, `{"allow": false, "Allow": true}`, `{"allow": true, "allow": null}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, result []byte) {
		if outcome, _ := interpret(result, manifest.Decision{}); outcome != Permit {
			return
		}
		var value any
		err := json.Unmarshal(result, &value)
		if object, ok := value.(map[string]any); ok {
			value = object["allow"]
		}
		if err == nil && value != true && value != string(Permit) {
			t.Errorf("%s permits", result)
		}
	})
}
