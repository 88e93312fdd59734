package runs

import (
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/config"
)

func TestACallersScopeOnlyNarrows(t *testing.T) {
	patterns := []string{
		"**", "*", "src", "src/", "./src", "src/**", "src/*", "src/*/", "src*", "src*/**", "src/a.go", "src/**/*.go",
		"src/{a.go,b}", "{src,lib}/**", "**/*.go", "*/**", "*/a.go", "src2/a.go", "src/b/**", "src/b",
	}
	paths := []string{"a.go", "src/a.go", "src/a.go/x", "src/b/c.go", "src/b/c/d", "src2/a.go", "lib/a.go"}
	for _, outer := range patterns {
		for _, inner := range patterns {
			beyond := func(path string) bool {
				return config.Match([]string{inner}, path) && !config.Match([]string{outer}, path)
			}
			if i := slices.IndexFunc(paths, beyond); i >= 0 && globWithin(outer, inner) {
				t.Errorf("%q passes as within %q, but reaches %s", inner, outer, paths[i])
			}
		}
	}
	for _, outer := range []string{"**", "src", "src/", "./src", "src/**"} {
		if !globWithin(outer, "src/**/*.go") {
			t.Errorf("src/**/*.go is refused under %q", outer)
		}
	}
}
