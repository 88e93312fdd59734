package sandbox

import (
	_ "embed"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

const sandboxExec = "/usr/bin/sandbox-exec"

//go:embed seatbelt.sb
var seatbeltBase string

func newSeatbelt() (Backend, error) {
	if _, err := os.Stat(sandboxExec); err != nil {
		return nil, fault.New(fault.SandboxUnavailable, "the seatbelt sandbox needs macOS and its %s", sandboxExec).
			Then("set `sandbox: auto` in your config.yaml")
	}
	return unmounted{name: "seatbelt", confine: seatbeltCommand}, nil
}

// A pathRule gives or denies access at and below a path.
type pathRule struct{ path, rule string }

const (
	hiddenRule   = "(deny file-read* file-write* (subpath %[1]s))\n"
	readableRule = "(allow file-read* file-map-executable (subpath %[1]s))\n(deny file-write* (subpath %[1]s))\n"
	writableRule = "(allow file-read* file-map-executable file-write* (subpath %[1]s))\n" +
		"(allow network-bind network-inbound (local unix-socket (subpath %[1]s)))\n" +
		"(allow network-outbound (remote unix-socket (subpath %[1]s)))\n" +
		// We go on using the folder itself, so it must not become a link.
		"(deny file-write-unlink (literal %[1]s))\n"
)

// seatbeltCommand confines a program to its stage. Paths are parameters, so
// none is ever read as a part of the profile.
func seatbeltCommand(s *stage) []string {
	args, profile := []string{sandboxExec}, []string{seatbeltBase}
	for i, r := range s.pathRules() {
		args = append(args, "-D", fmt.Sprintf("PATH%d=%s", i, r.path))
		profile = append(profile, fmt.Sprintf(r.rule, fmt.Sprintf(`(param "PATH%d")`, i)))
		if s.spec.NoHostSockets && r.rule == writableRule && r.path != proc.Resolved(s.home) &&
			r.path != proc.Resolved(s.tmp) {
			profile = append(
				profile,
				fmt.Sprintf("(deny network-outbound (remote unix-socket (subpath (param \"PATH%d\"))))\n", i),
			)
		}
	}
	for _, port := range s.spec.Ports {
		number := port.Number
		if port.Listener != nil {
			number = port.Listener.Addr().(*net.TCPAddr).Port
		}
		profile = append(profile, fmt.Sprintf("(allow network-outbound (remote tcp \"localhost:%d\"))\n", number))
	}
	if s.spec.Terminal {
		profile = append(
			profile,
			"(allow file-read* file-write-data file-ioctl (literal \"/dev/tty\"))\n(allow file-ioctl (regex #\"^/dev/ttys[0-9]+$\"))\n",
		)
	}
	return append(args, "-p", strings.Join(profile, ""), "--")
}

// pathRules has shallower paths first, since the last rule that matches
// decides. Seatbelt compares paths after following their symlinks.
func (s *stage) pathRules() []pathRule {
	rules := []pathRule{{path: s.home, rule: writableRule}, {path: s.tmp, rule: writableRule}}
	for _, source := range s.linked {
		rules = append(rules, pathRule{path: source, rule: readableRule})
	}
	for _, p := range s.places {
		if p.Access != ReadOnly {
			rules = append(rules, pathRule{path: p.at, rule: writableRule})
			continue
		}
		rules = append(rules, pathRule{path: p.at, rule: readableRule})
		for _, m := range p.nested {
			if m.Access != ReadOnly {
				rules = append(rules, pathRule{path: rebase(m.Target, p.Target, p.at), rule: writableRule})
			}
		}
	}
	if s.workspace != nil { // a listed folder may hold the user's own checkout
		rules = append(rules, pathRule{path: s.workspace.Target, rule: hiddenRule})
	}
	for _, path := range s.spec.Hide {
		rules = append(rules, pathRule{path: movesOf(s.places).apply(filepath.Clean(path)), rule: hiddenRule})
	}
	for i := range rules {
		rules[i].path = proc.Resolved(rules[i].path)
	}
	slices.SortStableFunc(rules, func(a, b pathRule) int { return len(a.path) - len(b.path) })
	return rules
}
