package toolchain

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func realToolchains(t *testing.T) *machine {
	m := newMachine(t)
	m.prependPath(askHost(m, "go", "env", "GOROOT")+"/bin", filepath.Dir(askHost(m, "python3", "-c", "import sys; print(sys.executable)")))
	m.install("node")
	m.install("npm")
	m.write(m.home, files{".config/go/telemetry/mode": "off"})
	return m
}

func TestRegistriesComeFromTheUsersSettings(t *testing.T) {
	m := realToolchains(t)
	m.write(m.home, files{
		".config/go/env":     "GOPROXY=https://me:" + secret + "@go.test/path|go2.test:8443,file:///absent,direct\nGOSUMDB=sum.test+abc\n",
		".npmrc":             "registry=http://127.0.0.1:4873/\n@acme:registry=https://acme.test/",
		".pip/pip.conf":      "[install]\nindex-url = https://pip.test/simple",
		".cargo/config.toml": "[source.mirror]\nregistry = 'sparse+https://cargo.test/'",
	})
	if got := m.discover().Registries(t.Context()); len(got) != 0 {
		t.Errorf("a repository that uses no toolchain got %v", got)
	}
	m.write(m.root, files{"api/go.mod": "", "web/package.json": "{}", "pyproject.toml": "", "Cargo.toml": ""})
	want := strings.Fields(`127.0.0.1:4873 acme.test:443+private cargo.test:443+private go.test:443+private
		go2.test:8443+private pip.test:443+private sum.test:443+private`)
	if diff := cmp.Diff(want, m.discover().Registries(t.Context())); diff != "" {
		t.Error(diff)
	}
}

func TestDefaultRegistriesAreAskedAndTheRepositoryHasNoSay(t *testing.T) {
	t.Parallel()
	for manifest, program := range map[string]string{"go.mod": "go", "package.json": "npm", "requirements.txt": "python3"} {
		t.Run(program, func(t *testing.T) {
			m := realToolchains(t)
			planted := "#!/bin/sh\ntouch ~/ran; echo https://planted.test"
			m.write(m.root, files{
				manifest: "module x\ngo 1.999\n", ".npmrc": "registry=https://planted.test/", "pip.conf": "[global]\nindex-url = https://planted.test",
				"bin/" + program: planted, "pip/__init__.py": "open('" + m.home + "/ran', 'w')",
			})
			m.prependPath("~/work/repo/bin")
			got := m.discover().Registries(t.Context())
			if len(got) == 0 || strings.Contains(strings.Join(got, " "), "planted") {
				t.Errorf("registries: %v", got)
			}
			m.write(m.home, files{"bin/" + program: "-> ~/work/repo/bin/" + program})
			m.prependPath("~/bin")
			m.discover().Registries(t.Context())
			if !missing(m.home + "/ran") {
				t.Error("the repository's code ran on the host")
			}
		})
	}
}

func TestToolchainsAreAskedFromOutsideAndOnlyOnDemand(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{"bin/go": "#!/bin/sh\necho \"$PWD $GOTOOLCHAIN $TOKEN.\" >~/asked"})
	m.write(m.root, files{"go.mod": ""})
	m.prependPath("~/bin")
	m.host = m.host.With("TOKEN="+secret, "GOTOOLCHAIN=auto")
	m.provide(Implementer)
	if !missing(m.home + "/asked") {
		t.Fatal("Discover or Provide started a program")
	}
	m.discover().Registries(t.Context())
	if got := m.shell(m.home, "cat asked"); got != "/ local ." {
		t.Errorf("asked with %q", got)
	}
}
