package proof

import (
	"crypto/ed25519"
	"testing"

	"github.com/landrail/landrail/internal/task/manifest"
)

// Nothing was ever signed with the trusted key, so no text may pass as a proof.
func FuzzProof(f *testing.F) {
	trusted := manifest.Proof{PublicKey: public(newKey())}
	f.Add(signature(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), ours))
	f.Add("eyJhbGciOiJFUzI1NiJ9.e30.AAAA")
	f.Add("eyJhbGciOiJub25lIn0.e30.")
	f.Add("-----BEGIN SSH SIGNATURE-----\nU1NIU0lHAAAAAQ==\n-----END SSH SIGNATURE-----\n")
	f.Add(trusted.PublicKey)
	f.Fuzz(func(t *testing.T, text string) {
		for _, verify := range []check{must(jwtCheck(t.Context(), nil, ours, trusted)), must(detachedCheck(ours, trusted))} {
			if verify(text, &Summary{}) == nil {
				t.Errorf("%q passed", text)
			}
		}
		if key, err := parseKey(text); err == nil && key == nil {
			t.Errorf("%q gives neither a key nor an error", text)
		}
	})
}
