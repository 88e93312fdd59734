package identity

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/task/manifest"
)

const gcpMetadataHost = "metadata.google.internal"

// segment is a name that stays one part of a URL's path.
var segment = lazyregexp.New(`^\w[\w.@-]*$`)

type gcpWorkload struct {
	Scopes   []string `config:"scopes"`
	Account  string   `config:"service_account_email"`
	Endpoint string   `config:"metadata_endpoint"`
}

func (p *gcpWorkload) check(c *checker, id manifest.Identity) {
	if len(scopes(p.Scopes, id)) == 0 {
		c.add(inConfig+"scopes", "is required, here or as auth.scopes")
	}
	c.matches("service_account_email", p.Account, segment(), "an email address")
	c.endpoint("metadata_endpoint", p.Endpoint)
}

// scopes prefers auth.scopes, which is where a task narrows its profile's.
func scopes(configured []string, id manifest.Identity) []string {
	if len(id.Auth.Scopes) > 0 {
		return id.Auth.Scopes
	}
	return configured
}

func (p *gcpWorkload) fetch(ctx context.Context, r *request) (grant, error) {
	asked := scopes(p.Scopes, r.id)
	token, err := r.metadata(ctx, metadataCall{
		base:   cmp.Or(p.Endpoint, "http://"+cmp.Or(r.Host.Get("GCE_METADATA_HOST"), gcpMetadataHost)),
		path:   "/computeMetadata/v1/instance/service-accounts/" + cmp.Or(p.Account, "default") + "/token",
		query:  url.Values{"scopes": {strings.Join(asked, ",")}},
		header: http.Header{"Metadata-Flavor": {"Google"}},
	})
	token.Scopes = asked
	return grant{principal: p.Account, credentials: map[string]credential{accessToken: token}}, err
}
