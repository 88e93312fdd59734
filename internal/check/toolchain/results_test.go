package toolchain

import (
	"os"
	"testing"

	"github.com/landrail/landrail/internal/sandbox"
)

func TestWhatABaselineInstallsWithMavenIsNotKept(t *testing.T) {
	m := newMachine(t)
	m.write(m.root, files{"pom.xml": "<project/>"})
	m.run(m.provide(Trusted), "touch ~/.m2/repository/from-set-up")
	m.run(m.provide(Trusted).ForCheck(), "cd ~/.m2/repository; test -e from-set-up; touch from-check")
	m.run(m.provide(Candidate).ForCheck(), "cd ~/.m2/repository; test -e from-set-up; test ! -e from-check")
}

// Go does not know that the test reads the script, and the makefile's GOFLAGS would replace ours.
func TestGoRunsATestAgainThatPassedOnAnotherTree(t *testing.T) {
	m := newMachine(t)
	m.prependPath(askHost(m, "go", "env", "GOROOT") + "/bin")
	m.write(m.root, files{"go.mod": "module app\ngo 1.21\n", "script.sh": "exit 0", "a_test.go": `package app
import ("os/exec"; "testing")
func TestScript(t *testing.T) { if exec.Command("/bin/sh", "script.sh").Run() != nil { t.Fail() } }`})
	p := m.provide(Candidate).Offline()
	// Borrow the compiled standard library, all but the cache's own top-level files.
	host, layer := askHost(m, "go", "env", "GOCACHE"), m.dir+"/layer"
	m.must(os.Mkdir(layer, 0o700))
	p.Mounts = append(p.Mounts, sandbox.Mount{Source: host, Target: "/var/cache/borrowed", Access: sandbox.Layered, Upper: layer})
	test := `ln -s /var/cache/borrowed/?? "$GOCACHE"; GOFLAGS=-vet=off go test ` + hostTrimpath(m) + " ."
	m.expect(p, "mkdir -p $GOCACHE; "+test, "ok  \tapp")
	m.write(m.root, files{"script.sh": "exit 1"})
	if status, output := m.try(p, "mkdir -p $GOCACHE; "+test); status == 0 {
		t.Errorf("the broken script passed:\n%s", output)
	}
}
