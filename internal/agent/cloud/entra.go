package cloud

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// entraResource is what a token for Azure's model services is issued for.
const entraResource = "https://cognitiveservices.azure.com"

// entra authorizes as a service principal, or else as the user who is signed in to
// Azure's CLI. keyVariable is where a key could have been given instead.
func (s Setup) entra(keyVariable string) (egress.Authorizer, error) {
	tenant, client, secret := s.get("AZURE_TENANT_ID"), s.get("AZURE_CLIENT_ID"), s.get("AZURE_CLIENT_SECRET")
	if tenant != "" && client != "" && secret != "" {
		authority := strings.TrimRight(cmp.Or(s.get("AZURE_AUTHORITY_HOST"), "https://login.microsoftonline.com"), "/")
		if err := netaddr.CheckSecureURL(authority); err != nil {
			return nil, fault.New(fault.InvalidConfig, "AZURE_AUTHORITY_HOST: %v", err).
				Then("correct or unset AZURE_AUTHORITY_HOST")
		}
		config := clientcredentials.Config{
			ClientID:     client,
			ClientSecret: secret,
			Scopes:       []string{entraResource + "/.default"},
			TokenURL: authority + "/" + url.PathEscape(
				tenant,
			) + "/oauth2/v2.0/token",
			AuthStyle: oauth2.AuthStyleInParams,
		}
		return withBearer(fromOAuth(s.env, "a new AZURE_CLIENT_SECRET", config.TokenSource)), nil
	}
	// After `az login --identity`, az itself would ask the metadata service.
	accounts, _ := readText(s.file("AZURE_CONFIG_DIR", ".azure", "azureProfile.json"))
	if !s.has("az") || bytes.Contains(accounts, []byte("AssignedIdentity")) {
		return nil, fault.New(fault.AuthMissing,
			"Azure needs a key in %s, a service principal's secret, or a person's sign-in to the program az; %s",
			keyVariable, noMetadata).Then("export %s=<your key>, or: az login", keyVariable)
	}
	return withBearer(s.azToken), nil
}

func (s Setup) azToken(ctx context.Context) (grant[string], error) {
	h := helper{
		name: "az account get-access-token", login: "az login", env: s.env,
		args: []string{"az", "account", "get-access-token", "--resource", entraResource, "--output", "json"},
	}
	out, err := h.output(ctx)
	if err != nil {
		return grant[string]{}, err
	}
	var printed struct {
		Token   string `json:"accessToken"`
		Expires int64  `json:"expires_on"` // older versions leave it out
	}
	if json.Unmarshal(out, &printed) != nil || printed.Token == "" {
		return grant[string]{}, h.failed("printed no token")
	}
	token := grant[string]{value: printed.Token}
	if printed.Expires > 0 {
		token.expires = time.Unix(printed.Expires, 0)
	}
	return token, nil
}
