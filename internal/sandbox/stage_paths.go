package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// moves says, for each path of a Spec, where the host has it.
type moves map[string]string

func movesOf(places []place) moves {
	m := moves{}
	for _, p := range places {
		m[p.Target] = p.at
	}
	return m
}

// apply rewrites the paths in text. The longest counts, and only where it
// starts a path and ends with a whole name.
func (m moves) apply(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		var found string
		if text[i] == '/' &&
			(i == 0 || !inName(text[i-1]) || strings.HasSuffix(text[:i], "-I") || strings.HasSuffix(text[:i], "-L")) {
			for from := range m {
				rest, ok := strings.CutPrefix(text[i:], from)
				if ok && len(from) > len(found) && (rest == "" || !inName(rest[0])) {
					found = from
				}
			}
		}
		if found == "" {
			out.WriteByte(text[i])
			i++
			continue
		}
		out.WriteString(m[found])
		i += len(found)
	}
	return out.String()
}

func inName(b byte) bool {
	return b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' || strings.IndexByte("._-+@~", b) >= 0
}

// command returns the Spec's program with its paths as the host has them.
func (s *stage) command() (args []string, env proc.Env, dir string) {
	m := movesOf(s.places)
	for _, arg := range s.spec.Args {
		args = append(args, m.apply(arg))
	}
	dir = m.apply(cmp.Or(s.spec.Dir, "/"))
	if s.spec.HostFiles {
		return args, s.spec.Env, dir
	}
	if dir == "/tmp" {
		dir = s.tmp
	}
	search := m.apply(s.spec.Env.Get("PATH"))
	if home := s.spec.Env.Get("HOME"); filepath.IsAbs(home) {
		m[filepath.Clean(home)] = s.home
	}
	for _, pair := range s.spec.Env {
		switch name, value, _ := strings.Cut(pair, "="); name {
		case "PATH":
			env = append(env, "PATH="+search)
		case "TMPDIR":
			env = append(env, "TMPDIR="+s.tmp)
		default:
			env = append(env, name+"="+m.apply(value))
		}
	}
	return args, env, dir
}

// outsideInstalls are where an installation on PATH records a project that it
// loads from the project's own folder, relative to the folder on PATH.
var outsideInstalls = []string{
	"../lib*/python*/*-packages/*.pth",
	"../lib*/python*/*-packages/*.egg-link",
	"../lib*/python*/*-packages/*editable*.py",
	"../local/lib/python*/*-packages/*.pth",
	"../local/lib/python*/*-packages/*editable*.py",
	"../versions/*/lib/python*/*-packages/*.pth",
	"../versions/*/lib/python*/*-packages/*editable*.py",
	"../lib/node_modules/*",
	"../lib/node_modules/@*/*",
}

// refuseOutsideInstalls keeps a check from passing on the user's own code, to
// which an installation that we do not copy would lead it.
func (s *stage) refuseOutsideInstalls() error {
	if s.workspace == nil {
		return nil
	}
	root := s.workspace.Target
	original := moves{root: "", proc.Resolved(root): ""}
	for _, dir := range slices.Compact(filepath.SplitList(s.spec.Env.Get("PATH"))) {
		if !filepath.IsAbs(dir) || proc.Within(root, dir) {
			continue
		}
		prefix := filepath.Dir(filepath.Clean(dir))
		for _, pattern := range outsideInstalls {
			found, _ := filepath.Glob(
				filepath.Join(globEscaper.Replace(prefix), "bin", pattern),
			) // the pattern is well formed
			for _, path := range found {
				content, _ := os.ReadFile(path) // a linked package has none
				if text := proc.Resolved(path) + "\n" + string(content); original.apply(text) != text {
					return fault.New(
						fault.SandboxUnavailable,
						"%s leads to your own checkout, so without mounts a check would test that and not the change",
						path,
					).
						Then("uninstall it there, and install the project in a folder inside %s, such as .venv", root)
				}
			}
		}
	}
	return nil
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
