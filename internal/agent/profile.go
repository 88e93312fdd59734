package agent

import (
	"cmp"
	"encoding/json"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/config"
)

// UnknownVendor is the vendor of a command whose profile names none. Two such
// profiles share it, so that neither counts as independent of the other.
const UnknownVendor = "unknown"

// A Profile is an agent's configuration with the defaults filled in: the
// adapter, the vendor and, if the program was found, its absolute path.
type Profile struct {
	Name string `json:"name"`
	config.Agent
	// Exported is set by the runner if an API key pays and has an address exported beside it, or a provider has one.
	Exported Exported `json:"exported,omitzero"`
	// Inherited is set by the runner. It is no setting of the profile, so vetting does not bind it.
	Inherited Inherited `json:"inherited,omitzero"`
}

// An Exported is an address that was exported beside a profile's key, in the
// form that may be stored and shown. Each call reads the address itself again.
type Exported struct {
	// URL has "…" for each part of its path that may be a credential.
	URL    string `json:"url"`
	Digest string `json:"digest"` // of the whole address
}

// Digest identifies every setting of the profile, and any exported address. It covers
// the program's path but not what lies there, so that updating a CLI does not undo its vetting.
func (p Profile) Digest() string {
	p.Inherited = Inherited{}
	data, _ := json.Marshal(p) // only a price that is not finite could fail, and config refuses it
	return checksum.Of(data)
}

// Address is where p's requests go when payer pays, or "" for the vendor's own servers.
func (p Profile) Address(payer Payer) string {
	if !payer.Brokered() && payer != PayerLogin {
		return ""
	}
	return cmp.Or(p.BaseURL, p.Exported.URL)
}

// BrokerPrices reports whether the broker knows what each request of such a call costs.
func (p Profile) BrokerPrices(payer Payer) bool { return payer.Brokered() && p.Prices != nil }

// IsCommand reports whether p is a program of the user's own, which may not know every role.
func (p Profile) IsCommand() bool { return p.Adapter == "command" }
