package guidance

import (
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent/mention"
)

// importTargets lists the files that an import may mean, the likeliest first:
// a sentence's punctuation or a #section may follow the path. An import from
// the home folder or by an absolute path means none.
func importTargets(written mention.Mention, dirs ...string) (targets []string) {
	if strings.HasPrefix(written.Path, "/") || strings.HasPrefix(written.Path, "~") {
		return nil
	}
	for _, dir := range dirs {
		for _, name := range []string{written.Path, written.Bare()} {
			if target := path.Join(dir, name); name != "" && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}
