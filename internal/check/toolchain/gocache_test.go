package toolchain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

// seed returns the number of sandboxes that it took.
func (m *machine) seed(use Use) int {
	m.Helper()
	started := make(chan bool, 100)
	m.must(m.discover().SeedGo(m.Context(), Seeding{
		Use: use, Caches: m.caches, Checkout: []sandbox.Mount{{Source: m.root, Target: m.root}},
		Run: func(ctx context.Context, spec sandbox.Spec) (int, error) {
			started <- true
			spec.Scratch = m.dir + "/scratch"
			return sandboxtest.Backend(m).Run(ctx, spec)
		},
	}))
	return len(started)
}

func TestGoStartsWithWhatTheUserCompiledOfThisProjectAlone(t *testing.T) {
	m := goMachine(t)
	m.write(m.home+"/private", files{"go.mod": "module private\ngo 1.21\n", "a.go": "package private\nconst Key = \"" + secret + "\"\n"})
	m.shell(m.home+"/private", "go build")
	m.shell(m.root, "rm a_test.go; go vet; go build")
	m.shell(m.home, "grep -rq "+secret+" .cache/go-build")
	for _, use := range []Use{Trusted, Implementer} {
		if first, second := m.seed(use), m.seed(use); first == 0 || second != 0 {
			t.Errorf("use %d took %d sandboxes, and then %d", use, first, second)
		}
		p := m.provide(use)
		if tools := m.run(p, `{ go build -x; go vet -x; } 2>&1 | grep -E '/(compile|vet) ' || true`); tools != "" {
			t.Errorf("use %d worked again:\n%s", use, tools)
		}
		m.expectNoSecret(p)
		m.run(p, `! grep -r `+secret+` "$GOCACHE"`)
	}
	m.run(m.provide(Implementer), `for file in "$GOCACHE"/*/*-d; do echo poison >"$file"; done`)
	m.shell(m.dir, "! grep -rqx poison home/.cache/go-build repo-caches/checks-shared")
}

func TestTheImplementerGetsNoBuildOfAFileThatOnlyChecksSee(t *testing.T) {
	m := goMachine(t)
	m.write(m.root, files{"fixture/a.go": "package fixture\nconst Key = \"" + secret + "\"\n"})
	m.shell(m.root, "rm a_test.go")
	m.run(m.provide(Trusted), `go build ./...; grep -rq `+secret+` "$GOCACHE"`)
	m.shell(m.root, "rm -r fixture")
	m.seed(Implementer)
	if output := m.run(m.provide(Implementer), `go build -v; grep -rl `+secret+` "$GOCACHE" || true`); output != "" {
		t.Errorf("compiled again, or readable: %s", output)
	}
}

func TestOnlyBuildsWhoseInputsAreAllHashedAreCopied(t *testing.T) {
	id := func(n int) string { return fmt.Sprintf("%064x", n) }
	action := func(name string, n int, inputs ...string) (text string) {
		for _, input := range inputs {
			text += fmt.Sprintf("HASH[%s]: %q\n", name, input+"\n")
		}
		return text + fmt.Sprintf("HASH[%s]: %s\nHASH subkey %[2]s \"stdout\" = %s\n", name, id(n), id(n+100))
	}
	text := action("build net", 1, "omitdebug false standard true local false", "cgo x") +
		action("build dep", 2, "dir /mod/dep@v1", "cgo x", "import net x") +
		action("build trimmed", 3, "module trimmed@v1", "asm x") +
		action("build own", 4, "dir /repo", "import dep x") + action("vet own", 5) +
		strings.Repeat("x", 2*maxHashLine) + "\n" +
		action("build own/c", 6, "dir /repo/c", "cgo x") + action("vet own/c", 7) +
		action("build own/user", 8, "module own@", "import own/c x") +
		action("testResult", 9) + action("link own", 10) + "HASH[build x]: ../../etc/passwd\n"
	log := newGoHashLog("/mod")
	for piece := range slices.Chunk([]byte(text), 7) {
		_, _ = log.Write(piece)
	}
	var want []string
	for n := 1; n <= 5; n++ {
		want = append(want, id(n), id(n+100))
	}
	if !slices.Equal(log.ids, want) {
		t.Errorf("got %q", log.ids)
	}
}
