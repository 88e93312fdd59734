package sign

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/testenv"
)

var message = []byte("message\n")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A lab is a folder in which OpenSSH's own programs run.
type lab struct {
	*testing.T
	dir string
	env proc.Env
}

func newLab(t *testing.T) *lab {
	t.Parallel()
	testenv.Program(t, "ssh-keygen")
	l := &lab{t, t.TempDir(), testenv.Env(t)}
	l.write("message", string(message))
	return l
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) write(name, text string) { must(l.T, os.WriteFile(l.path(name), []byte(text), 0o600)) }

func (l *lab) try(script string) (string, error) {
	out, err := proc.Output(l.Context(), proc.Command{Args: []string{"sh", "-ec", script}, Dir: l.dir, Env: l.env})
	return strings.TrimSpace(string(out)), err
}

func (l *lab) sh(script string) string {
	l.Helper()
	out, err := l.try(script)
	must(l.T, err)
	return out
}

func (l *lab) keygenAccepts(principal, armored string) bool {
	l.write("signature", armored)
	_, err := l.try("ssh-keygen -Y verify -f signers -I " + principal + " -n test -s signature <message")
	return err == nil
}

func (l *lab) startAgent() {
	short, err := os.MkdirTemp("/tmp", "agent") // a socket's path is limited
	must(l.T, err)
	socket := filepath.Join(short, "s")
	agent := exec.CommandContext(l.Context(), testenv.Program(l.T, "ssh-agent"), "-D", "-a", socket)
	agent.Env = l.env
	must(l.T, agent.Start())
	l.Cleanup(func() { _ = agent.Wait(); os.RemoveAll(short) })
	l.env = l.env.With("SSH_AUTH_SOCK=" + socket)
	for range 500 {
		if _, err := l.try("ssh-add -D"); err == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	l.Fatal("ssh-agent did not start")
}

func TestSignaturesPassBothWaysWithSSHKeygen(t *testing.T) {
	for _, kind := range []string{"own", "ed25519", "ecdsa", "rsa -b 2048"} {
		t.Run(kind, func(t *testing.T) {
			l := newLab(t)
			l.startAgent()
			keys := []string{l.path("key"), l.path("key.pub"), l.path("locked")}
			if kind == "own" {
				keys = []string{""}
				must(t, ensureKey(OwnKey(l.dir)))
				l.sh("cp keys/signing key; ssh-keygen -y -f key >key.pub")
			} else {
				l.sh("ssh-keygen -q -N '' -f key -t " + kind + "; ssh-add -q key; cp key locked; ssh-keygen -p -a 1 -N secret -f locked")
			}
			l.sh(`echo "ada $(cat key.pub)" >signers`)
			for _, key := range keys {
				signer, err := Open(t.Context(), l.env, l.dir, config.Signing{Key: key})
				must(t, err)
				armored, err := signer.Sign("test", message)
				must(t, err)
				if !l.keygenAccepts("ada", armored) {
					t.Errorf("ssh-keygen refuses the signature by %q", key)
				}
				if listed := l.sh("ssh-keygen -l -f key.pub"); !strings.Contains(listed, signer.Fingerprint()) {
					t.Errorf("%s is not in %s", signer.Fingerprint(), listed)
				}
			}
			trust, err := LoadTrust(l.path("signers"))
			must(t, err)
			theirs := l.sh("ssh-keygen -Y sign -f key -n test <message")
			for _, saved := range []string{theirs, "\ufeff" + strings.ReplaceAll(theirs, "\n", "\r\n")} {
				_, err = trust.Verify("ada", "test", message, saved)
				must(t, err)
			}
			for _, wrong := range [][2]string{{"test", "another message"}, {"other", string(message)}, {"", string(message)}} {
				if _, err := trust.Verify("ada", wrong[0], []byte(wrong[1]), theirs); err == nil || errors.Is(err, ErrUntrusted) {
					t.Errorf("%q: got %v", wrong, err)
				}
			}
		})
	}
}

func TestAllowedSignersAgreeWithSSHKeygen(t *testing.T) {
	l := newLab(t)
	l.sh(`for k in key ca; do ssh-keygen -q -N '' -t ed25519 -f $k; done
		ssh-keygen -Y sign -f key -n test <message >plain
		certify() { name=$1; shift; ssh-keygen -q -s ca -I id "$@" key.pub; ssh-keygen -Y sign -f key-cert.pub -n test <message >$name; }
		certify cert -n ada@x; certify expired -n ada@x -V 20200101:20200102; certify host -h -n ada@x; certify bobs -n bob@x; certify nameless`)
	keys := strings.NewReplacer("KEY", l.sh("cat key.pub"), "CA", l.sh("cat ca.pub"))
	for _, c := range []struct {
		line, signature string
		want            bool
	}{
		{"ada@x KEY", "plain", true},
		{"# note\r\n\r\n  bob@x,ada@x\tKEY\r", "plain", true},
		{`"ada@x,Ada L" KEY`, "plain", true},
		{"bob@x KEY", "plain", false},
		{"ada@x CA", "plain", false},
		{"*@? KEY", "plain", true},
		{"*,!ada@* KEY", "plain", false},
		{`ada@x NameSpaces="git,t*" KEY`, "plain", true},
		{`ada@x namespaces="git" KEY`, "plain", false},
		{`ada@x namespaces="" KEY`, "plain", false},
		{"ada@x namespaces=\"git\" KEY\nada@x KEY", "plain", true},
		{`ada@x valid-after="20200101",valid-before="209901011200Z" KEY`, "plain", true},
		{`ada@x valid-after="20990101" KEY`, "plain", false},
		{`ada@x valid-before="20200101120000Z" KEY`, "plain", false},
		{`ada@x valid-before="soon" KEY`, "plain", false},
		{`ada@x namespaces=test KEY`, "plain", false},
		{`ada@x restrict KEY`, "plain", false},
		{"*@x cert-authority CA", "cert", true},
		{"*@y cert-authority CA", "cert", false},
		{"*@x CA", "cert", false},
		{"*@x cert-authority KEY", "plain", false},
		{"*@x cert-authority KEY", "cert", false},
		{"*@x cert-authority CA", "expired", false},
		{"*@x cert-authority CA", "host", false},
		{"*@x cert-authority CA", "bobs", false},
		{"*@x cert-authority CA", "nameless", false},
	} {
		l.write("signers", keys.Replace(c.line)+"\n")
		armored := l.sh("cat "+c.signature) + "\n"
		trust, err := LoadTrust(l.path("signers"))
		if err == nil {
			_, err = trust.Verify("ada@x", "test", message, armored)
		}
		if theirs := l.keygenAccepts("ada@x", armored); (err == nil) != c.want || theirs != c.want {
			t.Errorf("%q with %s: want %v, but ssh-keygen says %v and we %v", c.line, c.signature, c.want, theirs, err)
		}
	}
}

func TestAKeyThatCannotSignSaysWhy(t *testing.T) {
	l := newLab(t)
	l.sh("ssh-keygen -q -a 1 -N secret -t ed25519 -f key; mkfifo pipe")
	refuses := func(key, words string) {
		t.Helper()
		_, err := Open(t.Context(), l.env, l.dir, config.Signing{Key: l.path(key)})
		if !fault.Is(err, fault.SigningFailed) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v", key, err)
		}
	}
	refuses("key", "SSH_AUTH_SOCK is not set")
	refuses("message", "no key found")
	refuses("pipe", "no key found")
	refuses("absent", "no such file")
	l.startAgent()
	refuses("key.pub", "does not hold it")
}

func TestFirstUsesThatRaceAgreeOnOneKey(t *testing.T) {
	dir, seen := t.TempDir(), make([]string, 8)
	var group sync.WaitGroup
	for i := range seen {
		group.Go(func() {
			if signer, err := Open(t.Context(), nil, dir, config.Signing{}); err == nil {
				seen[i] = signer.Fingerprint()
			}
		})
	}
	group.Wait()
	for _, fingerprint := range seen {
		if fingerprint == "" || fingerprint != seen[0] {
			t.Fatalf("the keys are %q", seen)
		}
	}
}

func FuzzParseTrust(f *testing.F) {
	f.Add(`"a,!b*" cert-authority,namespaces="x",valid-after="20200101Z" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA`)
	f.Fuzz(func(t *testing.T, text string) {
		trust, err := ParseTrust(text)
		if err != nil && len(trust.signers) > 0 {
			t.Fatal("a refused file allows someone")
		}
		for _, signer := range trust.signers {
			if signer.key == nil || matchList(signer.principals+",!*", text) {
				t.Fatalf("got %+v", signer)
			}
		}
	})
}
