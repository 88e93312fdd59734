package run_test

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/run"
)

func TestEstimate(t *testing.T) {
	for goal, want := range map[string]agent.Effort{
		"Fix a typo.":                         agent.Low,
		"Fix a typo in the SECURITY checks":   agent.High,
		"fix the flaky retry test":            agent.Medium,
		"add typography to the bumper":        agent.Medium,
		"修复重试测试":                              agent.Medium,
		"typo" + strings.Repeat(" word", 11):  agent.Low,
		"typo" + strings.Repeat(" word", 12):  agent.Medium,
		"typo" + strings.Repeat(" word", 149): agent.Medium,
		"typo" + strings.Repeat(" word", 150): agent.High,
	} {
		if got := run.Estimate(goal); got.Level != want {
			t.Errorf("%.50q: got %+v, want %s", goal, got, want)
		}
	}
}
