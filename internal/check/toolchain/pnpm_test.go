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

func TestOnlyAPnpmProjectGetsPnpmsSetting(t *testing.T) {
	m := newMachine(t)
	for manifest, want := range map[string]string{`{"packageManager": "pnpm@10.0.0"}`: "false", `{}`: ""} {
		m.write(m.root, files{"package.json": manifest})
		if got := m.provide(Candidate).Offline().Env.Get("NPM_CONFIG_MANAGE_PACKAGE_MANAGER_VERSIONS"); got != want {
			t.Errorf("%s: the setting is %q, want %q", manifest, got, want)
		}
	}
}
