package vault

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"filippo.io/age"
	"github.com/zalando/go-keyring"
	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/fault"
)

func TestMain(m *testing.M) {
	workFactor = 4
	keyring.MockInit()
	m.Run()
}

func says(passphrase string) Ask { return func() (string, error) { return passphrase, nil } }

var right = says("caf\u00e9 au lait")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t testing.TB, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) || fault.From(err).Next == "" {
		t.Fatalf("got %v, want %s with a next step", err, code)
	}
}

func emptyStore(t testing.TB) Store { return Store{t.TempDir(), t.TempDir()} }

func made(t testing.TB, guard Guard) (Store, *Vault) {
	s := emptyStore(t)
	must(t, s.Init(t.Context(), guard, right, time.Hour))
	v, err := s.Open()
	must(t, err)
	must(t, v.Set(t.Context(), "planted-name", "planted-value"))
	return s, v
}

func (s Store) opens() error {
	_, err := s.Open()
	return err
}

func (s Store) files(t testing.TB) map[string]string {
	files := map[string]string{}
	for _, dir := range []string{s.Dir, s.Runtime} {
		paths, _ := filepath.Glob(dir + "/*")
		for _, path := range paths {
			data, err := os.ReadFile(path)
			must(t, err)
			files[path] = string(data)
		}
	}
	return files
}

func TestNothingIsInTheClear(t *testing.T) {
	for _, guard := range []Guard{Passphrase, Keyring} {
		s, v := made(t, guard)
		files := s.files(t)
		r, err := s.read()
		must(t, err)
		files["the key"], files["the values"] = string(r.Key), string(r.Values)
		for path, text := range files {
			if strings.Contains(text, "planted") || strings.Contains(text, v.key.String()) || path != s.openerPath() && strings.Contains(text, "AGE-SECRET") {
				t.Errorf("%s: %s holds a secret", guard, path)
			}
		}
		// As in a backup of the state folder, or after a reboot.
		refused(t, Store{s.Dir, t.TempDir()}.opens(), fault.VaultLocked)
	}
}

func TestWrongPassphraseChangesNothing(t *testing.T) {
	s, _ := made(t, Passphrase)
	for range 2 { // unlocked, then locked
		before := s.files(t)
		refused(t, s.Unlock(t.Context(), says("cafe au lait"), time.Hour), fault.WrongPassphrase)
		refused(t, s.Unlock(t.Context(), says(""), time.Hour), fault.WrongPassphrase)
		refused(t, s.Init(t.Context(), Passphrase, says("another passphrase"), time.Hour), fault.WrongState)
		if !maps.Equal(before, s.files(t)) {
			t.Fatal("the files changed")
		}
		must(t, s.Lock())
	}
	refused(t, s.opens(), fault.VaultLocked)
	must(t, s.Unlock(t.Context(), says("cafe\u0301 au lait"), time.Hour))
	v, err := s.Open()
	must(t, err)
	if value, err := v.Get("planted-name"); value != "planted-value" {
		t.Errorf("got %q, %v", value, err)
	}
}

func TestUnlockEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, held := made(t, Passphrase)
		refused(t, s.Unlock(t.Context(), right, LongestUnlock+1), fault.Usage)
		time.Sleep(time.Hour - 1)
		must(t, s.opens())
		time.Sleep(time.Nanosecond)
		refused(t, s.opens(), fault.VaultLocked)
		if files := s.files(t); files[s.openerPath()]+files[s.ticketPath()] != "" {
			t.Error("the unlock was left behind")
		}
		_, err := held.Get("planted-name")
		must(t, err)
	})
}

func TestKeyring(t *testing.T) {
	defer keyring.MockInit()
	s, _ := made(t, Keyring)
	must(t, s.Lock())
	refused(t, s.opens(), fault.VaultLocked)
	must(t, s.Unlock(t.Context(), nil, time.Hour))
	must(t, s.opens())

	keyring.MockInitWithError(errors.New("no session bus"))
	refused(t, s.Unlock(t.Context(), nil, time.Hour), fault.VaultLocked)
	s = emptyStore(t)
	refused(t, s.Init(t.Context(), Keyring, nil, time.Hour), fault.VaultLocked)
	refused(t, s.opens(), fault.VaultMissing)
}

func TestDamagedOrNewerVaultIsLeftAlone(t *testing.T) {
	for code, edit := range map[fault.Code]func(*record){
		fault.VaultDamaged: func(r *record) { r.Values[len(r.Values)-1] ^= 1 },
		fault.FormatTooNew: func(r *record) { r.Version++ },
	} {
		s, v := made(t, Passphrase)
		r, err := s.read()
		must(t, err)
		edit(&r)
		must(t, s.write(r))
		before := s.files(t)
		refused(t, v.Set(t.Context(), "a", "b"), code)
		if !maps.Equal(before, s.files(t)) {
			t.Errorf("%s: the files changed", code)
		}
	}
}

func TestConcurrentSetsLoseNothing(t *testing.T) {
	_, v := made(t, Passphrase)
	var setters sync.WaitGroup
	for i := range 10 {
		setters.Go(func() {
			if err := v.Set(t.Context(), fmt.Sprint(i), "value"); err != nil {
				t.Error(err)
			}
		})
	}
	setters.Wait()
	if values, err := v.Values(); len(values) != 11 {
		t.Errorf("got %v, %v", values, err)
	}
}

func keyed(t testing.TB) *Vault {
	key, err := age.GenerateX25519Identity()
	must(t, err)
	return &Vault{key: key}
}

func TestStreamCanBeFollowedFromAnyCut(t *testing.T) {
	v := keyed(t)
	rapid.Check(t, func(t *rapid.T) {
		var sealed, want, got bytes.Buffer
		w := v.Writer(&sealed)
		for i, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 99, frameText - 1, frameText + 1}), 0, 3).Draw(t, "sizes") {
			_, _ = io.MultiWriter(w, &want).Write(bytes.Repeat([]byte{byte(i)}, size))
		}
		closed := w.Close()
		all := sealed.Bytes()
		taken, first := v.Copy(&got, bytes.NewReader(all[:rapid.IntRange(0, len(all)).Draw(t, "cut")]))
		_, second := v.Copy(&got, bytes.NewReader(all[taken:]))
		if err := errors.Join(closed, first, second); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Fatalf("got %d of %d bytes, %v", got.Len(), want.Len(), err)
		}
	})
}

func TestStreamIsWrittenWithoutClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := keyed(t)
		var sealed, text bytes.Buffer
		_, err := io.WriteString(v.Writer(&sealed), "last words")
		must(t, err)
		time.Sleep(frameDelay)
		synctest.Wait()
		if _, err := v.Copy(&text, &sealed); text.String() != "last words" {
			t.Errorf("got %q, %v", text.String(), err)
		}
	})
}

func FuzzCopy(f *testing.F) {
	var foreign bytes.Buffer
	w := keyed(f).Writer(&foreign)
	_, _ = io.WriteString(w, "of another vault")
	must(f, w.Close())
	f.Add(foreign.Bytes())
	f.Add([]byte{version, 0xff, 0xff, 0xff, 0xff})
	v := keyed(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		var text bytes.Buffer
		if taken, _ := v.Copy(&text, bytes.NewReader(data)); taken > 0 || text.Len() > 0 {
			t.Errorf("read %q from what this vault never sealed", text.String())
		}
	})
}
