package toolchain

import (
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var cargoWorkspace = lazyregexp.New(`(?m)^\s*\[workspace[\].]`)

func cargoChecks(d projectDir) []Check {
	switch manifest := d.text("Cargo.toml"); {
	case manifest == "":
		return nil
	case cargoWorkspace().MatchString(manifest) && !strings.Contains(manifest, "default-members"):
		return testChecks(Cargo, "cargo test --workspace") // otherwise a root package is tested alone
	default:
		return testChecks(Cargo, "cargo test")
	}
}
