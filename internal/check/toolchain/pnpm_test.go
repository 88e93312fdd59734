package toolchain

import (
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/testenv"
)

func TestPnpmInsideAScriptDownloadsNoPinnedVersion(t *testing.T) {
	m := newMachine(t)
	m.prependPath(filepath.Dir(testenv.Installed(t, "pnpm")), filepath.Dir(testenv.Program(t, "node")))
	m.write(m.root, files{
		"package.json": `{"packageManager": "pnpm@10.0.0", "scripts": {"test": "pnpm run unit", "unit": "expr 40000 + 2"}}`,
	})
	m.expect(m.provide(Candidate).Offline(), m.checks(), "40002")
}
