package toolchain

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/bounded"
)

var denoFiles = []string{"deno.json", "deno.jsonc"}

// denoChecks is told whether a package.json has tests, since many Node projects have a deno.json only to publish.
func denoChecks(d projectDir, nodeTests bool) (checks []Check) {
	file := d.first(denoFiles...)
	if file == "" || nodeTests && !d.installed.has("deno") {
		return nil
	}
	manifest, err := bounded.StandardizeJSONC([]byte(d.text(file)))
	if err != nil {
		return nil
	}
	for _, name := range []string{"lint", "test"} {
		task := gjson.GetBytes(manifest, "tasks."+name)
		if !task.Exists() {
			continue
		}
		command, script := "deno task "+name, cmp.Or(task.Str, task.Get("command").Str)
		if once := oneShot(script, nodePackage{}); once != script {
			command = "deno task --eval " + shellescape.Quote(once)
		}
		checks = append(checks, Check{Ecosystem: Deno, Run: command, Lint: name == "lint"})
	}
	if hasTests(checks) || nodeTests || len(d.find(".", append(slices.Clip(scriptTestFiles), "test.[jt]s")...)) == 0 {
		return checks
	}
	// Tests cannot be asked for permissions here, and the sandbox confines them anyway.
	return append(checks, Check{Ecosystem: Deno, Run: "deno test -A"})
}

// denoDownloads leaves out the rest of Deno's folder, where programs keep their own data.
func (s *Set) denoDownloads() (all []download) {
	if !slices.ContainsFunc(denoFiles, s.project.has) {
		return nil
	}
	usual := ".cache/deno"
	user := filepath.Join(xdg(s.host, "XDG_CACHE_HOME"), "deno")
	if runtime.GOOS == "darwin" {
		usual = "Library/Caches/deno"
		user = inHome(s.host, usual)
	}
	for _, part := range []string{"remote", "deps", "npm"} {
		all = append(all, download{
			name:   "deno-" + part,
			user:   filepath.Join(cmp.Or(s.host.Get("DENO_DIR"), user), part),
			inside: filepath.Join(inHome(s.host, usual), part),
		})
	}
	return all
}
