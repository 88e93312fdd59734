package step

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALongRunOfTheToolIsWaitedForInSeveralRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tool := &checkTool{}
		tool.start(t.Context(), func(context.Context) (string, error) {
			time.Sleep(10 * time.Minute)
			return "passed", nil
		})
		for _, want := range []string{"still running", "still running", "passed", "no checks are running"} {
			start := time.Now()
			reply, err := tool.call(t.Context(), json.RawMessage(`{"wait": true}`))
			if err != nil {
				reply = err.Error()
			}
			if !strings.Contains(reply, want) || time.Since(start) >= 5*time.Minute {
				t.Errorf("got %q after %s, want %q within five minutes", reply, time.Since(start), want)
			}
		}
	})
}

func TestARunOfTheToolEndsBeforeTheNextBegins(t *testing.T) {
	tool, running := &checkTool{}, 0
	work := func(ctx context.Context) (string, error) {
		if running++; running > 1 {
			t.Error("two runs use the checkout at once")
		}
		<-ctx.Done()
		running--
		return "", ctx.Err()
	}
	tool.start(t.Context(), work)
	tool.start(t.Context(), work)
	if tool.stop(); running != 0 {
		t.Error("a run outlived the tool")
	}
}
