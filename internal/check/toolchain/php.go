package toolchain

import (
	"cmp"
	"path"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/tidwall/gjson"
)

var phpunitFiles = []string{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"}

func phpChecks(d projectDir) (checks []Check) {
	manifest := d.text("composer.json")
	if d.installed.has("composer") {
		for _, name := range []string{"lint", "test", "tests"} {
			if gjson.Get(manifest, "scripts."+name).Exists() && !hasTests(checks) {
				checks = append(checks, Check{Ecosystem: PHP, Run: "composer run-script " + name, Lint: name == "lint"})
			}
		}
	}
	configured := d.first(phpunitFiles...) != ""
	if hasTests(checks) || !configured && (manifest == "" || len(d.find("tests", "*Test.php")) == 0) {
		return checks
	}
	runner := "phpunit"
	if strings.Contains(manifest, `"pestphp/pest"`) {
		runner = "pest"
	}
	bin := cmp.Or(gjson.Get(manifest, "config.bin-dir").Str, path.Join(composerVendor(manifest), "bin"))
	command := shellescape.Quote(operand(path.Join(bin, runner)))
	if !d.has(path.Join(bin, runner)) && (manifest == "" || d.installed != nil && d.installed(runner)) {
		command = runner
	}
	if !configured {
		command += " tests"
	}
	return append(checks, Check{Ecosystem: PHP, Run: command})
}

// composerVendor returns the folder into which Composer installs a project's packages.
func composerVendor(manifest string) string {
	return path.Clean(cmp.Or(gjson.Get(manifest, "config.vendor-dir").Str, "vendor"))
}
