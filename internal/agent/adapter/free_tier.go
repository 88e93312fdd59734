package adapter

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// noFreeQuota matches Google's refusal of a model for which an unpaid key has no quota at all.
var noFreeQuota = lazyregexp.New(`free_tier\w*, limit: 0\b`)

// FreeModel names the model that an unpaid key may use, if failure is the refusal of another. Otherwise it returns "".
func FreeModel(cli Adapter, failure *agent.Failure) string {
	if wrapper, ok := cli.(acp); ok && wrapper.known != nil {
		cli = wrapper.known
	}
	if _, ok := cli.(gemini); ok && failure != nil && noFreeQuota().MatchString(failure.Message) {
		return "flash"
	}
	return ""
}
