package openclaw

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
)

// thrown is the line of Node's report that has an exception's message. Source text comes before it, and a stack after.
var thrown = lazyregexp.New(`(?m)^\w*Error(?: \[\w+\])?: (.+)$`)

// complaint gives, in one short line, why the scheduler failed.
func complaint(stdout []byte, stderr string) string {
	var reply struct {
		Error string `json:"error"`
	}
	_ = json.Unmarshal(stdout, &reply) // only its usage errors are JSON
	why, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	if match := thrown().FindStringSubmatch(stderr); match != nil {
		why = match[1]
	}
	return fmt.Sprintf("%.300s", safetext.Line(cmp.Or(reply.Error, why, "it gave no reason")))
}
