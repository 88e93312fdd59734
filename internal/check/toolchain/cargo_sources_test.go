package toolchain

import "testing"

func TestCargoSourcesInFoldersAreShown(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{
		".cargo/config.toml": "[source.crates-io]\nreplace-with = 'vendored'\n[source.vendored]\ndirectory = 'crates'\n" +
			"[source.packed]\nlocal-registry = '" + m.home + "/packed'\n[source.home]\ndirectory = '.'\n" +
			"[source.fork]\ngit = 'https://me:" + secret + "@example.test/fork'\nrev = 'abc'\nreplace-with = 'vendored'\n",
		"crates/dep/Cargo.toml": "ven", "packed/index/config.json": "dored", "notes": secret,
	})
	m.write(m.root, files{"Cargo.toml": "[package]\nname = 'app'\n"})
	p := m.provide(Candidate).Offline()
	m.expect(p, "cat ~/crates/dep/Cargo.toml ~/packed/index/config.json", "vendored")
	for _, setting := range []string{m.home + "/crates", m.home + "/packed", "example.test/fork", "abc"} {
		m.expect(p, "cat ~/.cargo/config.toml", setting)
	}
	m.expectNoSecret(p)
}
