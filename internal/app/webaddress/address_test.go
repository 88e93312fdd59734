package webaddress

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/privatefs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func take(t *testing.T, stateDir string) *Claim {
	t.Helper()
	claim, err := Take(t.Context(), stateDir)
	must(t, err)
	t.Cleanup(func() { claim.Close() })
	return claim
}

func TestTheStoredAddress(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "address.json")
	must(t, privatefs.Dir(filepath.Dir(path)))
	stored := func(content string) (Address, error) {
		must(t, privatefs.WriteFile(path, []byte(content)))
		return read(path)
	}
	frozen, err := os.ReadFile("testdata/address-1.json")
	must(t, err)
	if got, err := stored(string(frozen)); err != nil || got.Origin() != "http://landrail-k3v7q2m5x4c6b7na.localhost:24981" {
		t.Errorf("the frozen sample gives %v, %v", got, err)
	}
	if _, err := stored(`{"version": 2}`); !fault.Is(err, fault.FormatTooNew) {
		t.Errorf("a later version gives %v", err)
	}
	for _, damaged := range []string{"", "{", `{"version": 1, "host": "example.com", "port": 24981}`} {
		if got, err := stored(damaged); err != nil || !hostPattern().MatchString(got.Host) {
			t.Errorf("%q gives %v, %v", damaged, got, err)
		}
	}
}

func TestOneProcessServesOnTheLoopbackAndMovesOnlyIfItMust(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	first := take(t, dir)
	if len(first.Listeners) == 0 {
		t.Fatal("the first claim does not serve")
	}
	for _, listener := range first.Listeners {
		if at := listener.Addr().(*net.TCPAddr); !at.IP.IsLoopback() || !netaddr.IsPagePort(at.Port) {
			t.Errorf("it listens on %v", at)
		}
	}
	if second := take(t, dir); second.Address != first.Address || len(second.Listeners) > 0 {
		t.Errorf("the second claim is %+v", second)
	}
	if other := take(t, filepath.Join(t.TempDir(), "state")); other.Host == first.Host {
		t.Error("two state folders share a host name")
	}
	must(t, first.Close())

	squatter, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(first.Port))
	must(t, err)
	defer squatter.Close()
	if moved := take(t, dir); moved.Host != first.Host || moved.Port == first.Port || !netaddr.IsPagePort(moved.Port) {
		t.Errorf("with its port taken, %v became %v", first.Address, moved.Address)
	}
}

func TestALinkExpiresAndEndsWithItsServer(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	claim := take(t, dir)
	var tokens [3]string
	for i := range tokens {
		var err error
		tokens[i], err = claim.NewToken()
		must(t, err)
	}
	if !claim.Redeem(tokens[0]) || claim.Redeem(tokens[0]) || claim.Redeem("") {
		t.Error("a token does not work exactly once")
	}
	long := time.Now().Add(-LinkLife - time.Minute)
	must(t, os.Chtimes(claim.linkFile(tokens[1]), long, long))
	if claim.Redeem(tokens[1]) {
		t.Error("an old token works")
	}
	must(t, claim.Close())
	if take(t, dir).Redeem(tokens[2]) {
		t.Error("an earlier server's token works")
	}
}
