package runner

import (
	"cmp"
	"net/http"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/cloud"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// A cloudProvider pays from the user's account at a cloud.
type cloudProvider struct {
	service *cloud.Service
	billed  agent.Payer
}

func (c cloudProvider) payer() agent.Payer  { return c.billed }
func (c cloudProvider) serves() []string    { return c.service.CLIs }
func (c cloudProvider) variables() []string { return c.service.Variables() }

func (c cloudProvider) selected(r *Runner, p agent.Profile) bool {
	return c.service.Selected(r.cloudSetup(p))
}

func (c cloudProvider) locate(r *Runner, p agent.Profile) (export, error) {
	account, err := c.account(r, p)
	if err == nil {
		var to export
		if to.url, err = egress.ParseUpstream(account.Endpoint); err == nil {
			return to, nil
		}
	}
	problem := *fault.From(err)
	problem.Message = "agent " + p.Name + ": " + problem.Message
	return export{}, &problem
}

// account takes a key only where the profile names one, since the vendor's own is not for a cloud.
func (c cloudProvider) account(r *Runner, p agent.Profile) (*cloud.Account, error) {
	setup := r.cloudSetup(p)
	setup.BaseURL = p.BaseURL
	if p.KeyEnv+p.KeyVault != "" {
		var err error
		if setup.Key, err = r.key(p, &adapter.Vendor{}); err != nil {
			return nil, err
		} else if setup.Key == "" {
			return nil, fault.New(fault.AuthMissing, "%s needs a key in %s", c.billed, p.KeyEnv).
				Then("export %s=<your key>", p.KeyEnv)
		}
	}
	return c.service.Find(setup)
}

func (c cloudProvider) broker(s *session, request *adapter.Request) (*egress.Broker, error) {
	account, err := c.account(s.Runner, s.profile)
	if err != nil {
		return nil, err
	}
	request.CloudEnv = account.Env
	request.Profile.Model = cmp.Or(request.Profile.Model, account.Model)
	return &egress.Broker{
		Header:  adapter.CloudKeyHeader(s.profile.Agent),
		Permits: account.Permits,
		Authorize: func(r *http.Request, body []byte) ([]string, error) {
			secrets, err := account.Authorize(r, body)
			s.redactor.Add(secrets...)
			return secrets, err
		},
	}, nil
}

func (r *Runner) cloudSetup(p agent.Profile) cloud.Setup {
	policy, _ := r.policyOf(p) // one that cannot be read stops the call
	return cloud.SetupOf(r.host, p.Adapter).Under(policy.Env)
}

// cloudSecrets names the variables that may hold the credential of p's cloud.
func cloudSecrets(p agent.Profile) []string {
	if via, ok := providers[p.Provider].(cloudProvider); ok {
		return via.service.Secrets
	}
	return nil
}
