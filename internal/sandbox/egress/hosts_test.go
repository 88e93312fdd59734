package egress

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/fault"
)

func TestPatterns(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ pattern, allows, refuses string }{
		{"example.com", "example.com:80 example.com:443 EXAMPLE.com.:443", "example.com:22 a.example.com:443 notexample.com:443 example.com.test:443"},
		{"*.example.com", "a.example.com:443 a.b.example.com:80", "example.com:443 aexample.com:443 a.example.com:8443"},
		{"Example.COM:8443", "example.com:8443", "example.com:443"},
		{"bücher.example", "xn--bcher-kva.example:443", "bucher.example:443"},
		{"my_mirror:81+private", "my_mirror:81", "my_mirror:80"},
		{"[2001:db8::1]:81", "[2001:DB8:0::1]:81", "[2001:db8::2]:81"},
		{"2001:db8::1", "[2001:db8::1]:443", "[2001:db8::1]:1"},
		{"127.0.0.1:8080", "127.0.0.1:8080 [::ffff:127.0.0.1]:8080", "127.0.0.1:8081 127.0.0.2:8080"},
	} {
		r, err := parseRule(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		for want, targets := range map[bool]string{true: c.allows, false: c.refuses} {
			for target := range strings.FieldsSeq(targets) {
				if to, err := parseEndpoint(target); err != nil || r.matches(to) != want {
					t.Errorf("%s against %s: want %v (%v)", c.pattern, target, want, err)
				}
			}
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{
		"", "*", "*.", "a.*.com", "https://example.com", "example.com/x", "10.0.0.0/8", "a b", "a..b", "user@example.com", "a\x1b[0m",
		"example.com:", "example.com:0", "example.com:65536", "example.com:https", "*.10.0.0.1", "2130706433", "0x7f.1",
		"localhost", "127.0.0.1", "[fe80::1%eth0]:80", "+private", strings.Repeat("a.", 130) + "com",
	} {
		if err := CheckHost(pattern); !fault.Is(err, fault.InvalidConfig) || fault.From(err).Next == "" {
			t.Errorf("CheckHost(%q) = %v", pattern, err)
		}
	}
}

func TestHostOf(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"https://me:secret@Mirror.example/npm/": "mirror.example:443+private",
		"http://mirror.example:8081":            "mirror.example:8081+private",
		"http://localhost/v1":                   "localhost:80",
		"http://[::1]:9/":                       "[::1]:9",
		"file:///srv/mirror":                    "",
		"https://me:secret@bad host/":           "",
	} {
		got, err := HostOf(url)
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("HostOf(%q) = %q, %v", url, got, err)
		}
	}
}

func TestAddressClasses(t *testing.T) {
	t.Parallel()
	for want, addresses := range map[class]string{
		public:  "203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 64:ff9b::cb00:7107",
		private: "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 fec0::1",
		reserved: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 169.254.169.254 100.100.100.200 224.0.0.1 255.255.255.255 " +
			":: ::1 ::127.0.0.1 fe80::1 fe80::1%eth0 ff02::1 fd00:ec2::254",
	} {
		for addr := range strings.FieldsSeq(addresses) {
			if got := classify(netip.MustParseAddr(addr)); got != want {
				t.Errorf("classify(%s) = %d, want %d", addr, got, want)
			}
		}
	}
}

func TestIPv6SpellingsKeepAnAddressClass(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		v4 := [4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "address"))
		v4[0] = rapid.SampledFrom([]byte{0, 10, 100, 127, 169, 172, 192, 224, v4[0]}).Draw(t, "first")
		want := classify(netip.AddrFrom4(v4))
		for _, raw := range [][16]byte{
			{10: 0xff, 0xff, v4[0], v4[1], v4[2], v4[3]},
			{1: 0x64, 0xff, 0x9b, 12: v4[0], v4[1], v4[2], v4[3]},
			{0x20, 0x02, v4[0], v4[1], v4[2], v4[3], 15: 1},
		} {
			if addr := netip.AddrFrom16(raw); classify(addr) != want {
				t.Fatalf("%s is not in the class of %v", addr, v4)
			}
		}
	})
}

func FuzzParseRule(f *testing.F) {
	for _, seed := range []string{"example.com", "*.Example.com.:81+private", "[::1]:80", "bücher.example", "\xa5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		r, err := parseRule(pattern)
		if err != nil {
			return
		}
		to := endpoint{r.host, max(r.port, 1)}
		if again, err := parseEndpoint(to.String()); err != nil || again != to {
			t.Fatalf("%q gave %v, and then %v, %v", pattern, to, again, err)
		}
		if strings.ContainsFunc(r.host, func(c rune) bool { return c <= ' ' || c > '~' }) {
			t.Fatalf("%q is not safe to print", r.host)
		}
	})
}
