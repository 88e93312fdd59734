package toolchain

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
)

// askHost runs a command as the person who runs the tests, to find the files
// of a toolchain that a version manager hides behind their own home folder.
func askHost(m *machine, program string, args ...string) string {
	m.Helper()
	out, err := proc.Output(m.Context(), proc.Command{Args: append([]string{testenv.Program(m, program)}, args...), Dir: "/", Env: os.Environ()})
	m.must(err)
	return strings.TrimSpace(string(out))
}

// hostTrimpath returns the flag with which a build finds the standard library in the host's cache.
func hostTrimpath(m *machine) string {
	return fmt.Sprint("-trimpath=", strings.Contains(askHost(m, "go", "env", "GOFLAGS"), "-trimpath"))
}

// goMachine has two modules in a proxy folder, and the first in its module cache.
func goMachine(t *testing.T) *machine {
	m := newMachine(t)
	m.prependPath(askHost(m, "go", "env", "GOROOT") + "/bin")
	for _, name := range []string{"first", "second"} {
		module := "example.test/" + name
		var archive bytes.Buffer
		packer := zip.NewWriter(&archive)
		for file, content := range (files{"go.mod": "module " + module, "a.go": "package " + name + "\nconst Answer = 42\n"}) {
			w, err := packer.Create(module + "@v1.0.0/" + file)
			m.must(err)
			fmt.Fprint(w, content)
		}
		m.must(packer.Close())
		m.write(m.dir+"/proxy/"+module+"/@v", files{"v1.0.0.zip": archive.String(), "v1.0.0.mod": "module " + module, "v1.0.0.info": `{"Version":"v1.0.0"}`})
	}
	m.write(m.home, files{".config/go/env": "GOSUMDB=off\nGOPROXY=https://proxy.test\nGOFLAGS=-buildvcs=false\n", ".config/go/telemetry/mode": "off"})
	m.write(m.root, files{
		"go.mod":    "module app\ngo 1.21\nrequire example.test/first v1.0.0\n",
		"a.go":      "package app\nimport \"example.test/first\"\nconst Answer = first.Answer\n",
		"a_test.go": "package app\nimport \"testing\"\nfunc TestAnswer(t *testing.T) { if Answer != 42 { t.Fail() } }\n",
	})
	m.shell(m.root, "GOPROXY=file://"+m.dir+"/proxy go mod download example.test/first")
	return m
}

func TestGoTestWithTheUsersModuleCache(t *testing.T) {
	m := goMachine(t)
	p := m.provide(Candidate).Offline()
	// Borrow the compiled standard library, which takes long to build.
	p.Mounts = append(p.Mounts, sandbox.Mount{Source: askHost(m, "go", "env", "GOCACHE"), Target: p.Env.Get("GOCACHE"), Access: sandbox.Throwaway})
	p.Env = p.Env.With("GOFLAGS=" + p.Env.Get("GOFLAGS") + " " + hostTrimpath(m))
	m.expect(p, m.checks(), "ok  \tapp")
	if status, output := m.try(p, "go mod download example.test/second@v1.0.0"); status == 0 || !strings.Contains(output, "proxy.test") {
		t.Errorf("a missing module gave %d: %s", status, output)
	}
}

func TestGoBuildsAreWarmAfterTheBaseline(t *testing.T) {
	m := goMachine(t)
	for i, c := range []struct {
		use      Use
		compiles bool
	}{{Candidate, true}, {Implementer, true}, {Implementer, false}, {Trusted, true}, {Candidate, false}, {Reader, false}} {
		if output := m.run(m.provide(c.use), "go build -v"); (output != "") != c.compiles {
			t.Errorf("build %d: %q", i, output)
		}
	}
}

func TestACandidateGetsWhatSetUpDownloaded(t *testing.T) {
	m := goMachine(t)
	const fetch = "go mod download example.test/second@v1.0.0"
	online := func(use Use) Provision {
		p := m.provide(use)
		p.Mounts, p.Env = append(p.Mounts, sandbox.Mount{Source: m.dir + "/proxy"}), p.Env.With("GOPROXY=file://"+m.dir+"/proxy")
		return p
	}
	m.run(online(Implementer), fetch)
	if status, _ := m.try(m.provide(Candidate), fetch); status == 0 {
		t.Error("a check saw the implementer's download")
	}
	m.run(online(Trusted), fetch)
	m.run(m.provide(Candidate), "go mod edit -require example.test/second@v1.0.0; go build -mod=mod . example.test/second")
	if !missing(m.home + "/go/pkg/mod/example.test/second@v1.0.0") {
		t.Error("the user's module cache was written")
	}
}

func TestOnlyTrustedWritesTheChecksCaches(t *testing.T) {
	m := newMachine(t)
	m.write(m.root, files{"go.mod": "", "Cargo.toml": "", "package.json": ""})
	m.write(m.home, files{"go/pkg/mod/mark": "user\n", ".cargo/registry/mark": "user\n"})
	const each = `for dir in "$GOCACHE" "$GOMODCACHE" "$npm_config_cache" "$COREPACK_HOME" "${CARGO_BUILD_BUILD_DIR%/*}" ~/.cargo/registry ~/.cargo/git; do `
	mark := func(use Use, word string) {
		m.run(m.provide(use), each+`mkdir -p "$dir"; echo `+word+` >"$dir/mark" || true; done`)
	}
	mark(Trusted, "trusted")
	mark(Implementer, "implementer")
	mark(Candidate, "candidate")
	mark(Reader, "reader")
	for use, word := range map[Use]string{Candidate: "trusted", Trusted: "trusted", Implementer: "implementer"} {
		m.expect(m.provide(use), each+`cat "$dir/mark"; done | sort | uniq -c`, "7 "+word)
	}
	if got := m.shell(m.home, "cat go/pkg/mod/mark .cargo/registry/mark"); got != "user\nuser" {
		t.Errorf("the user's caches hold %q", got)
	}
}

func TestNodeTestWithNodeModules(t *testing.T) {
	m := newMachine(t)
	m.install("node")
	m.install("npm")
	m.write(m.home, files{".npmrc": "registry=https://npm.test/"})
	m.write(m.root, files{
		"package.json":              `{"scripts": {"test": "node --test a.test.js"}}`,
		"node_modules/dep/index.js": "module.exports = 42",
		"a.test.js":                 `require("node:test")("the answer", () => require("node:assert").equal(require("dep"), 42))`,
	})
	p := m.provide(Candidate).Offline()
	m.expect(p, m.checks(), "pass 1")
	m.expect(p, "! npm install absent", "ENOTCACHED")
}

func TestPythonInAVirtualEnvironment(t *testing.T) {
	m := newMachine(t)
	// The interpreter is not on PATH: only the environment leads to it.
	m.shell(m.root, askHost(m, "python3", "-c", "import sys; print(sys.executable)")+" -m venv --without-pip .venv")
	packages, err := filepath.Glob(m.root + "/.venv/lib/*/site-packages")
	m.must(err)
	m.write(packages[0], files{"dep.py": "answer = 42"})
	m.write(m.root, files{"tests/test_a.py": "import dep, unittest\nclass A(unittest.TestCase):\n  def test(self): self.assertEqual(dep.answer, 42)\n"})
	p := m.provide(Candidate).Offline()
	m.expect(p, m.checks(), "Ran 1 test")
	m.expect(p, "python3 -c 'import dep; print(dep.answer)'", "42")
}

func TestCargoTestWithTheUsersRegistry(t *testing.T) {
	m := newMachine(t)
	m.prependPath(askHost(m, "rustc", "--print", "sysroot") + "/bin")
	m.write(m.dir+"/dep-1.0.0", files{"Cargo.toml": "[package]\nname = 'dep'\nversion = '1.0.0'", "src/lib.rs": "pub const ANSWER: u8 = 42;"})
	m.shell(m.dir, "tar czf dep.crate dep-1.0.0")
	packed, err := os.ReadFile(m.dir + "/dep.crate")
	m.must(err)
	registry := cargoRegistry(t, packed)
	m.write(m.home, files{
		".cargo/config.toml":      "[source.crates-io]\nreplace-with = 'mirror'\n[source.mirror]\nregistry = 'sparse+" + registry + "/'\n",
		".cargo/credentials.toml": "[registry]\ntoken = '" + secret + "'",
	})
	m.write(m.root, files{
		"Cargo.toml": "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n[lib]\ndoctest = false\n[dependencies]\ndep = '1'",
		"src/lib.rs": "#[test] fn answer() { assert_eq!(dep::ANSWER, 42); }",
	})
	m.shell(m.root, "cargo fetch")
	m.expect(m.provide(Trusted).Offline(), m.checks(), "1 passed")
	p := m.provide(Candidate).Offline()
	m.expectNoSecret(p)
	// A warm cache must not stand in for code that changed.
	m.write(m.root, files{"src/lib.rs": "#[test] fn answer() { assert_eq!(dep::ANSWER, 41); }"})
	m.expect(p, "! cargo test", "1 failed")
}

func cargoRegistry(t *testing.T, crate []byte) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/config.json":
			fmt.Fprintf(w, `{"dl": "http://%s/crates"}`, r.Host)
		case "/3/d/dep":
			fmt.Fprintf(w, `{"name": "dep", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, sha256.Sum256(crate))
		default:
			_, _ = w.Write(crate)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}
