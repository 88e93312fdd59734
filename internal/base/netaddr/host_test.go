package netaddr

import (
	"strings"
	"testing"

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
		r, err := ParseRule(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		for want, targets := range map[bool]string{true: c.allows, false: c.refuses} {
			for target := range strings.FieldsSeq(targets) {
				if to, err := ParseEndpoint(target); err != nil || r.Matches(to) != want {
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

func FuzzParseRule(f *testing.F) {
	for _, seed := range []string{"example.com", "*.Example.com.:81+private", "[::1]:80", "bücher.example", "\xa5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		r, err := ParseRule(pattern)
		if err != nil {
			return
		}
		to := Endpoint{r.Host, max(r.Port, 1)}
		if again, err := ParseEndpoint(to.String()); err != nil || again != to {
			t.Fatalf("%q gave %v, and then %v, %v", pattern, to, again, err)
		}
		if strings.ContainsFunc(r.Host, func(c rune) bool { return c <= ' ' || c > '~' }) {
			t.Fatalf("%q is not safe to print", r.Host)
		}
	})
}
