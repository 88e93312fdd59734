package sandbox

import (
	"context"
	_ "embed"
	"fmt"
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
	return unmounted{name: "seatbelt", confine: confineWithSeatbelt}, nil
}

// confineWithSeatbelt has the keeper start inside a profile that allows the stage and no more.
func confineWithSeatbelt(ctx context.Context, s *stage, child *childSpec) (keeper []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	folders, err := s.makeUserFolders(ctx)
	if err != nil {
		return nil, err
	}
	child.Confined, child.Env = true, seatbeltEnv(child.Env, s.tmp)
	rules := slices.Concat(
		rulesFor(readableRule, append(xcodeFolders("/"), self)...),
		rulesFor(writableRule, folders...),
		s.pathRules(),
	)
	return append(seatbeltCommand(rules, loopbackRules(ctx, s.spec)), self), nil
}

// seatbeltRefusal explains what sandbox-exec or the keeper said when it started no program.
func seatbeltRefusal(said string) error {
	if strings.Contains(said, "sandbox_apply") { // macOS allows no sandbox inside another
		return unavailable("%s", said).Then("run landrail outside any other sandbox, such as an agent CLI's own")
	}
	return unavailable("%s", said)
}

// A pathRule gives or denies access at and below a path.
type pathRule struct{ path, rule string }

const (
	hiddenRule = "(deny file-read* file-write* (subpath %[1]s))\n" +
		"(deny network-outbound (remote unix-socket (subpath %[1]s)))\n"
	readableRule = "(allow file-read* file-map-executable (subpath %[1]s))\n(deny file-write* (subpath %[1]s))\n"
	// pinnedRule keeps a folder from being removed or renamed.
	pinnedRule = "(deny file-write-unlink (literal %[1]s))\n"
	// We go on using a writable folder, so it must not become a link.
	writableRule = "(allow file-read* file-map-executable file-write* (subpath %[1]s))\n" + pinnedRule +
		"(allow network-bind network-inbound (local unix-socket (subpath %[1]s)))\n" +
		"(allow network-outbound (remote unix-socket (subpath %[1]s)))\n"
	socketlessRule = writableRule + "(deny network-outbound (remote unix-socket (subpath %[1]s)))\n"
)

func rulesFor(rule string, paths ...string) (rules []pathRule) {
	for _, path := range paths {
		// Seatbelt compares paths after following their symlinks.
		rules = append(rules, pathRule{path: proc.Resolved(path), rule: rule})
	}
	return rules
}

// seatbeltCommand returns the arguments that go before a program's. Paths are
// parameters, so none is ever read as a part of the profile.
func seatbeltCommand(rules []pathRule, network string) []string {
	args, profile := []string{sandboxExec}, []string{seatbeltBase}
	// Shallower paths come first, since the last rule that matches decides.
	slices.SortStableFunc(rules, func(a, b pathRule) int { return len(a.path) - len(b.path) })
	for i, r := range rules {
		args = append(args, "-D", fmt.Sprintf("PATH%d=%s", i, r.path))
		profile = append(profile, fmt.Sprintf(r.rule, fmt.Sprintf(`(param "PATH%d")`, i)))
	}
	return append(args, "-p", strings.Join(profile, "")+network, "--")
}

// pathRules says what a program may do with each part of the stage.
func (s *stage) pathRules() []pathRule {
	writable := writableRule
	if s.spec.NoHostSockets {
		writable = socketlessRule
	}
	rules := slices.Concat(rulesFor(writableRule, s.home, s.tmp), rulesFor(readableRule, s.linked...))
	for _, p := range s.places {
		if p.Access != ReadOnly {
			rules = append(rules, rulesFor(writable, p.at)...)
			continue
		}
		rules = append(rules, rulesFor(readableRule, p.at)...)
		for _, m := range p.nested {
			if m.Access != ReadOnly {
				rules = append(rules, rulesFor(writable, rebase(m.Target, p.Target, p.at))...)
			}
		}
	}
	if s.workspace != nil { // a listed folder may hold the user's own checkout
		rules = append(rules, rulesFor(hiddenRule, s.workspace.Target)...)
	}
	moved := movesOf(s.places)
	for _, path := range s.spec.Hide {
		path = proc.Resolved(moved.apply(filepath.Clean(path)))
		rules = slices.Concat(rules, rulesFor(hiddenRule, path), pinsAbove(path, rules))
	}
	return rules
}

// pinsAbove pins the writable folders that lead to a hidden path. A rule goes
// by path, so renaming one of them would uncover what it hides.
func pinsAbove(hidden string, rules []pathRule) (pins []pathRule) {
	if _, err := os.Lstat(hidden); err != nil {
		return nil
	}
	for dir := filepath.Dir(hidden); ; dir = filepath.Dir(dir) {
		pin := pathRule{path: dir, rule: pinnedRule}
		movable := slices.ContainsFunc(rules, func(r pathRule) bool {
			return (r.rule == writableRule || r.rule == socketlessRule) && r.path != dir && proc.Within(r.path, dir)
		})
		if !movable || slices.Contains(rules, pin) {
			return pins
		}
		pins = append(pins, pin)
	}
}
