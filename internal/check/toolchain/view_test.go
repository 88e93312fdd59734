package toolchain

import (
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
)

// Each layout has a program named tool, which prints a file of its installation.
func TestToolchainsUnderTheHomeFolder(t *testing.T) {
	t.Parallel()
	const beside = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")\"/"
	for name, c := range map[string]struct {
		path   string
		layout files
	}{
		"go": {"~/sdk/go/bin:~/go/bin", files{
			"sdk/go/bin/tool": beside + "../VERSION", "sdk/go/VERSION": "works", "sdk/go/pkg/tool/x": "", "sdk/go/src/runtime/x": "",
			"go/bin/other": "#!/bin/sh", "go/src/company/main.go": secret,
		}},
		"nvm": {"~/.nvm/versions/node/v1/bin", files{
			".nvm/versions/node/v1/bin/tool":                  "-> ../lib/node_modules/tool/cli",
			".nvm/versions/node/v1/lib/node_modules/tool/cli": beside + "../dep/data", ".nvm/versions/node/v1/lib/node_modules/dep/data": "works",
			".nvm/versions/node/v1/etc/npmrc": "_authToken=" + secret,
		}},
		"pyenv": {"~/.pyenv/shims", files{
			".pyenv/shims/tool": "#!/bin/sh\nexec ~/.pyenv/libexec/exec", ".pyenv/libexec/exec": beside + "../versions/3/data",
			".pyenv/versions/3/data": "works", ".pyenv/versions/3/pip.conf": secret,
		}},
		"rustup": {"~/.cargo/bin", files{
			".cargo/bin/tool": "-> rustup", ".cargo/bin/rustup": "#!/bin/sh\ncat ~/.rustup/settings.toml", ".rustup/settings.toml": "works",
			".cargo/credentials.toml": secret, ".cargo/config.toml": "[registry]\ntoken = '" + secret + "'",
		}},
		"asdf": {"~/.asdf/shims:~/bin", files{
			".asdf/shims/tool": "#!/bin/sh\nexec asdf", "bin/asdf": "#!/bin/sh\ncat ~/.tool-versions ~/.asdf/installs/node/1/data",
			".tool-versions": "wor", ".asdf/installs/node/1/data": "ks", ".asdf/installs/node/1/etc/npmrc": secret, "bin/.env": secret,
		}},
		"mise": {"~/.local/share/mise/installs/x/1/bin", files{
			".local/share/mise/installs/x/1/bin/tool": beside + "../data", ".local/share/mise/installs/x/1/data": "works",
			".local/share/mise/shims/x": "", ".config/mise/config.toml": "[tools]\nx = '1'\n[env]\nTOKEN = '" + secret + "'",
		}},
		"conda": {"~/conda/envs/a/bin", files{
			"conda/envs/a/bin/tool": beside + "../ssl/data", "conda/envs/a/ssl/data": "works", "conda/envs/a/conda-meta/state": secret,
			"conda/conda-meta/history": "", "conda/.condarc": secret, "conda/envs/b/conda-meta/state": secret,
		}},
		"homebrew": {"~/brew/bin", files{
			"brew/bin/tool": "-> ../Cellar/tool/1/bin/tool", "brew/Cellar/tool/1/bin/tool": "#!/bin/sh\ncat ~/brew/opt/dep/data",
			"brew/opt/dep": "-> ../Cellar/dep/1", "brew/Cellar/dep/1/data": "works", "brew/etc/npmrc": secret, "brew/var/db/table": secret,
		}},
		"pipx": {"~/.local/bin", files{
			".local/bin/tool": "-> ~/.local/share/pipx/tool/bin/tool", ".local/share/pipx/tool/bin/tool": "#!/bin/sh\n~/.local/share/pipx/tool/bin/python",
			".local/share/pipx/tool/pyvenv.cfg": "version = 3", ".local/share/pipx/tool/bin/python": "-> ~/pythons/3/bin/python3",
			"pythons/3/bin/python3": beside + "../lib/python3/os.py", "pythons/3/lib/python3/os.py": "works",
			".local/share/keyrings/login": secret, ".local/notes": secret,
		}},
		"a script's interpreter": {"~/.local/bin", files{
			".local/bin/tool": "#!~/envs/a/bin/python", "envs/a/bin/python": beside + "../lib/data", "envs/a/lib/data": "works",
			"envs/a/pyvenv.cfg": "version = 3", "envs/a/notes": secret,
		}},
		"a symlinked version": {"~/.sdkman/x/current/bin", files{
			".sdkman/x/current": "-> 1", ".sdkman/x/1/bin/tool": beside + "../lib/data", ".sdkman/x/1/lib/data": "works", ".sdkman/x/1/token": secret,
		}},
		"a project's bin": {"~/work/other/bin:~/bin", files{
			"work/other/bin/tool": "#!/bin/sh\nlinked", "work/other/lib/app.rb": secret, "work/other/notes": secret,
			"bin/linked": "-> ../work/third/linked", "work/third/linked": "#!/bin/sh\necho works", "work/third/notes": secret,
			"bin/notes": "-> ../work/third/notes", "bin/folder": "-> ../work/third", "lib/notes": secret,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.write(m.home, c.layout)
			m.write(m.home, files{"diary": secret, ".ssh/id": secret})
			m.prependPath(c.path)
			p := m.provide(Candidate)
			m.expect(p, `tool; ! touch "$(command -v tool)" 2>/dev/null`, "works")
			m.expectNoSecret(p)
		})
	}
}

func TestBroadFoldersNeverShow(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{
		".local/x": "", ".local/share/x": "", ".config/x": "", "go/src/x": "", ".ssh/bin/x": "", "state/bin/x": "",
		".cache/landrail/x": "", "link": "-> ~", "work/repo/bin/x": "", "into": "-> work/repo/bin", "work/repo/out": "-> ~/other", "other/x": "",
	})
	m.host = m.host.With("PATH=", "PIP_CONFIG_FILE=/dev/null", "LANDRAIL_HOME="+m.home+"/state", "JAVA_HOME="+m.home, "SSL_CERT_DIR="+m.home+"/.config")
	m.prependPath("/", "/tmp", "/run", "/var", m.dir, "~", "~/link", "~/.local", "~/.local/share", "~/.config", "~/go", "~/go/src", "~/.ssh/bin",
		"~/state/bin", "~/.cache/landrail", "~/work", "~/work/repo/bin", "~/into", "~/work/repo/out", "~/absent", ".")
	if mounts := m.discover().view.mounts(); len(mounts) != 0 {
		t.Errorf("shown: %v", mounts)
	}
}

func TestARepositoryCannotWidenTheView(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{".vault/bin/python3": "#!/bin/sh\n# " + secret, ".vault/lib/keys": secret})
	m.write(m.root, files{
		".venv/pyvenv.cfg": "home = " + m.home + "/.vault/bin", ".venv/bin/python": "-> ~/.vault/bin/python3",
		"bin/tool": "-> ~/.vault/bin/python3",
	})
	m.prependPath("~/work/repo/bin", "~/work/repo/.venv/bin")
	m.expectNoSecret(m.provide(Implementer))
}

func TestRepositoryEntriesStayOnThePathInside(t *testing.T) {
	m := newMachine(t)
	m.write(m.root, files{".venv/pyvenv.cfg": "version = 3"})
	m.prependPath("~/work/repo/bin", "relative")
	for use, want := range map[Use]string{
		Candidate: "~/work/repo/.venv/bin:~/work/repo/bin:/usr/bin:/bin",
		Reader:    "/usr/bin:/bin:~/work/repo/.venv/bin:~/work/repo/bin",
	} {
		if got := m.provide(use).Env.Get("PATH"); got != m.expand(want) {
			t.Errorf("use %d: PATH=%s", use, got)
		}
	}
}

func TestInstallationOfAScript(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{
		"links/agent": "-> ../npm/lib/node_modules/@acme/agent/cli", "links/notes": secret,
		"npm/lib/node_modules/@acme/agent/cli": "#!/usr/bin/env -S runtime --flag", "npm/lib/node_modules/@acme/agent/data": "works",
		"runtime/bin/runtime": "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$2\")\")/data\"", "runtime/notes": secret, "npm/etc/npmrc": secret,
	})
	m.prependPath("~/runtime/bin")
	mounts, hide, err := Installation(m.host, m.home+"/links/agent")
	m.must(err)
	p := Provision{Mounts: mounts, Hide: hide, Env: m.host}
	m.expect(p, "~/links/agent", "works")
	m.expectNoSecret(p)

	for _, program := range []string{"agent", m.home + "/absent", m.home + "/links/notes", m.home} {
		if _, _, err := Installation(m.host, program); !fault.Is(err, fault.AgentMissing) {
			t.Errorf("%s: %v", program, err)
		}
	}
}

func TestInstallationOfTheVendorsCLIs(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"claude": "Claude Code", "codex": "codex-cli"} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.install("node")
			program := testenv.Installed(t, name)
			mounts, hide, err := Installation(m.host, program)
			m.must(err)
			m.expect(Provision{Mounts: mounts, Hide: hide, Env: m.host}, program+" --version", want)
		})
	}
}

func TestSettingsPassWithoutCredentials(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{
		".config/go/env":       "GOFLAGS=-tags=stored\nGOPROXY=https://me:" + secret + "@go.test/?t=" + secret + ",direct\nGOAUTH=" + secret + "\nGOTOOLCHAIN=auto\n",
		".npmrc":               "\ufeffregistry=https://me:" + secret + "@npm.test/\r\n\r\n@acme:registry = \"https://acme.test/\"\r\n//npm.test/:_authToken=" + secret + "\r\n",
		".config/pip/pip.conf": "[global]\nindex_url = https://" + secret + "@pip.test/simple\nextra-index-url =\n  https://a.test\n  https://b.test\n",
		".cargo/config.toml": "[registries.acme]\nindex = 'sparse+https://me:" + secret + "@cargo.test/'\ntoken = '" + secret + "'\n" +
			"[env]\nKEY = '" + secret + "'\n[build]\nrustflags = ['-Dwarnings']\n",
		"ca/company.pem": "authority", "ca/client.pem": "BEGIN PRIVATE KEY " + secret, "ca/notes": secret,
	})
	m.host = m.host.With("GOTOOLCHAIN=local", "GOFLAGS=", "LC_ALL=C", "TMPDIR=/elsewhere", "GITHUB_TOKEN="+secret, "npm_config__auth="+secret,
		"HTTPS_PROXY=http://"+secret, "SSL_CERT_FILE="+m.home+"/ca/company.pem", "CURL_CA_BUNDLE="+m.home+"/ca/client.pem")
	p := m.provide(Implementer)
	for _, pair := range []string{
		"GOFLAGS=-tags=stored", "GOTOOLCHAIN=local", "GOPROXY=https://go.test/,direct", "LC_ALL=C", "TMPDIR=/tmp",
		"PIP_INDEX_URL=https://pip.test/simple", "PIP_EXTRA_INDEX_URL=https://a.test https://b.test",
	} {
		if !slices.Contains(p.Env, pair) {
			t.Errorf("no %s in %v", pair, p.Env)
		}
	}
	m.expect(p, `cat "$SSL_CERT_FILE"; grep registry ~/.npmrc`, "authority@acme:registry=https://acme.test/\nregistry=https://npm.test/")
	m.expect(p, "cat ~/.cargo/config.toml", "index = 'sparse+https://cargo.test/'\n\n[build]\nrustflags = ['-Dwarnings']")
	m.expectNoSecret(p)
}

func TestDiscoverNeedsAHomeFolder(t *testing.T) {
	t.Parallel()
	for _, home := range []string{"", "/", "relative"} {
		if _, err := Discover(t.Context(), proc.Env{"HOME=" + home}, t.TempDir()); !fault.Is(err, fault.InvalidConfig) {
			t.Errorf("HOME=%s: %v", home, err)
		}
	}
}

func FuzzParseSettings(f *testing.F) {
	f.Add("[global]\nindex-url =\n  https://a.test\n# comment\nkey=a=b")
	f.Fuzz(func(t *testing.T, text string) {
		for key, value := range parseSettings(text) {
			// A line break would add a setting to the copy that we write.
			if strings.Contains(key+value, "\n") {
				t.Errorf("%q = %q", key, value)
			}
		}
	})
}
