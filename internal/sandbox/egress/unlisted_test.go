package egress

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
)

func TestOnlyPublicHostsCanBeAllowedUnlisted(t *testing.T) {
	t.Parallel()
	origin := mock(t, hello)
	for _, c := range []struct {
		target, asked string
		status        int
		resolved      bool
	}{
		{"listed.test:443", "", http.StatusOK, true},
		{"Public.Test.:443", "public.test", http.StatusOK, true},
		{"public.test:80", "public.test", http.StatusOK, true},
		{"public.test:8443", "public.test:8443", http.StatusOK, true},
		{"203.0.113.7:443", "203.0.113.7", http.StatusOK, false},
		{"refused.test:443", "refused.test", http.StatusForbidden, false},
		{"private.test:443", "private.test", http.StatusForbidden, true},
		{"loopback.test:443", "loopback.test", http.StatusForbidden, true},
		{"10.0.0.1:443", "", http.StatusForbidden, false},
		{"127.0.0.1:443", "", http.StatusForbidden, false},
		{"[fe80::1]:443", "", http.StatusForbidden, false},
		{"localhost:443", "", http.StatusForbidden, false},
		{"intranet:443", "", http.StatusForbidden, false},
		{"wiki.internal:443", "", http.StatusForbidden, false},
	} {
		t.Run(c.target, func(t *testing.T) {
			public := []string{"203.0.113.7"}
			w := &world{
				names: map[string][]string{
					"listed.test": public, "public.test": public, "refused.test": public,
					"private.test": {"10.0.0.1"}, "loopback.test": {"127.0.0.1"},
				},
				routes: map[string]string{"203.0.113.7:80": origin, "203.0.113.7:443": origin, "203.0.113.7:8443": origin},
			}
			var mu sync.Mutex
			asked := ""
			g := w.gateway(t, Config{Hosts: []string{"listed.test"}, Unlisted: func(ctx context.Context, host string) bool {
				mu.Lock()
				defer mu.Unlock()
				asked += host
				return host != "refused.test" && AnyPublicHost(ctx, host)
			}})
			address, _ := serve(t, g.Ports()[0])
			status, body := ask(t, address, http.MethodConnect, c.target)
			lookups, dials := w.seen()
			mu.Lock()
			defer mu.Unlock()
			if status != c.status || asked != c.asked || (lookups != nil) != c.resolved {
				t.Errorf("got %d %q; asked about %q; resolved %q", status, body, asked, lookups)
			}
			if status != http.StatusOK && (dials != nil || !slices.Equal(g.Denied(), []string{c.target})) {
				t.Errorf("dialled %q, and recorded %q as denied", dials, g.Denied())
			}
		})
	}
}
