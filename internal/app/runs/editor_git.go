package runs

import (
	"strconv"

	"github.com/landrail/landrail/internal/base/proc"
)

// withoutBareRepositories keeps git from taking a folder of the candidate for a repository, whose configuration
// the agent would have written. Git does not read this setting from a repository's own file.
func withoutBareRepositories(env proc.Env) proc.Env {
	count, _ := strconv.Atoi(env.Get("GIT_CONFIG_COUNT")) // unset is none
	n := strconv.Itoa(count)
	return env.With("GIT_CONFIG_COUNT="+strconv.Itoa(count+1),
		"GIT_CONFIG_KEY_"+n+"=safe.bareRepository", "GIT_CONFIG_VALUE_"+n+"=explicit")
}
