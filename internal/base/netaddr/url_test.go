package netaddr

import "testing"

func TestCheckSecureURL(t *testing.T) {
	for address, want := range map[string]bool{
		"https://opa.example/v1": true, "http://127.0.0.1:1/": true, "http://[::1]:1/": true, "http://localhost:1/": true,
		"http://opa.example/": false, "http://127.0.0.1.example/": false, "https://a:b@opa.example/": false, "file:///x": false, "": false,
	} {
		if err := CheckSecureURL(address); (err == nil) != want {
			t.Errorf("%q: %v", address, err)
		}
	}
}
