package toolchain

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
)

func TestAProjectBelowTheSurveyGetsItsToolchain(t *testing.T) {
	t.Parallel()
	const dir = "a/b/c/d/e"
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, dir, "go.mod"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := Discover(t.Context(), proc.Env{"HOME=" + t.TempDir()}, root, dir)
	if err != nil {
		t.Fatal(err)
	}
	if !set.project.has("go.mod") {
		t.Error("the module gets no Go caches")
	}
}
