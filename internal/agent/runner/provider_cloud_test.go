package runner_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/cloudstub"
	"github.com/landrail/landrail/internal/testenv/modelstub"
)

var awsKeys = cloudstub.AWSKeys{
	ID: "ASIAFAKEFAKEFAKE0123", Secret: "fake-aws-secret-0123456789", Region: "eu-west-1", Session: "fake-session-",
}

// A cloudUser has set up a CLI for a cloud, and has told landrail nothing of it.
// In env and files, $URL is the service, $ISSUER its token server, and $PEM a service account's key.
type cloudUser struct {
	adapter, model string
	payer          agent.Payer
	env            []string
	files          map[string]string // below their home, which is also the root for policies
	// renewed is the header whose value must change between two requests.
	renewed string
}

const serviceAccountFile = `{"type":"service_account","project_id":"my-project","client_email":"` +
	cloudstub.ServiceAccount + `","private_key":$PEM,"token_uri":"$ISSUER/token"}`

var cloudUsers = map[string]cloudUser{
	"Bedrock with a credential_process and an ARN": {
		adapter: "claude", payer: agent.PayerBedrock, renewed: "X-Amz-Security-Token",
		model: "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.anthropic.claude-sonnet-4-5-20250929-v1:0",
		files: map[string]string{
			".claude/settings.json": `{"env":{"CLAUDE_CODE_USE_BEDROCK":1,"AWS_PROFILE":"work","ANTHROPIC_BEDROCK_BASE_URL":"$URL"}}`,
			".aws/config":           "[profile work]\nregion = eu-west-1\ncredential_process = sh keys.sh\n",
			"keys.sh": `printf '{"Version":1,"AccessKeyId":"` + awsKeys.ID + `","SecretAccessKey":"` + awsKeys.Secret +
				`","SessionToken":"fake-session-%s","Expiration":"2020-01-01T00:00:00Z"}' $$`,
		},
	},
	"Bedrock with an API key": {
		adapter: "claude", payer: agent.PayerBedrock,
		env: []string{"CLAUDE_CODE_USE_BEDROCK=1", "ANTHROPIC_BEDROCK_BASE_URL=$URL", "AWS_BEARER_TOKEN_BEDROCK=" + fakeKey},
	},
	"Claude on Vertex with a person's login": {
		adapter: "claude", payer: agent.PayerVertex, renewed: "Authorization",
		env: []string{
			"CLAUDE_CODE_USE_VERTEX=1", "ANTHROPIC_VERTEX_BASE_URL=$URL/v1", "ANTHROPIC_VERTEX_PROJECT_ID=my-project",
			"CLOUD_ML_REGION=europe-west1",
		},
		files: map[string]string{".config/gcloud/application_default_credentials.json": fmt.Sprintf(
			`{"type":"authorized_user","client_id":%q,"client_secret":%q,"refresh_token":%q,"token_uri":"$ISSUER/token"}`,
			cloudstub.ClientID, cloudstub.ClientSecret, cloudstub.RefreshToken)},
	},
	"Gemini on Vertex with a service account": {
		adapter: "gemini", payer: agent.PayerVertex, renewed: "Authorization",
		env: []string{"GOOGLE_GENAI_USE_VERTEXAI=true", "GOOGLE_VERTEX_BASE_URL=$URL"},
		files: map[string]string{
			".gemini/.env": "export GOOGLE_CLOUD_LOCATION=\"europe-west1\"\r\n",
			".config/gcloud/application_default_credentials.json": serviceAccountFile,
		},
	},
	"Azure from Codex's config.toml": {
		adapter: "codex", payer: agent.PayerAzure, env: []string{"MY_AZURE_KEY=" + fakeKey},
		files: map[string]string{".codex/config.toml": "model = 'gpt-5.5'\nmodel_provider = 'azure'\n[model_providers.azure]\n" +
			"base_url = '$URL/openai'\nenv_key = 'MY_AZURE_KEY'\nquery_params = { api-version = '2025-04-01-preview' }\n"},
	},
	"Azure with a service principal": {
		adapter: "codex", model: "gpt-5.5", payer: agent.PayerAzure, renewed: "Authorization",
		env: []string{
			"AZURE_AUTHORITY_HOST=$ISSUER", "AZURE_TENANT_ID=" + cloudstub.Tenant, "AZURE_CLIENT_ID=" + cloudstub.ClientID,
			"AZURE_CLIENT_SECRET=" + cloudstub.ClientSecret,
		},
		files: map[string]string{".codex/config.toml": "model_provider = 'azure'\n[model_providers.azure]\nbase_url = '$URL/openai/v1'\n"},
	},
	"Foundry with a key": {
		adapter: "claude", payer: agent.PayerAzure,
		env: []string{"CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_BASE_URL=$URL/anthropic", "ANTHROPIC_FOUNDRY_API_KEY=" + fakeKey},
	},
}

// start gives the user a proxy that refuses everything, so that no request can leave the machine.
func (u cloudUser) start(t *testing.T, command []string, model http.Handler) (*rig, *cloudstub.Front) {
	t.Helper()
	front := map[agent.Payer]*cloudstub.Front{
		agent.PayerBedrock: cloudstub.Bedrock(awsKeys, fakeKey, model),
		agent.PayerVertex:  cloudstub.Vertex("my-project", "europe-west1", model),
		agent.PayerAzure:   cloudstub.Azure(fakeKey, model),
	}[u.payer]
	serve := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	proxy := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request was let through to %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	check(t, err)
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	fill := strings.NewReplacer(
		"$URL", serve(front), "$ISSUER", serve(&cloudstub.Issuer{Key: &key.PublicKey}), "$PEM", fmt.Sprintf("%q", private),
	)
	env := []string{
		"PATH=" + filepath.Dir(testenv.Program(t, "node")) + ":" + testenv.SystemPath, "HTTPS_PROXY=" + proxy, "HTTP_PROXY=" + proxy,
		"ANTHROPIC_API_KEY=unused-vendor-key", "OPENAI_API_KEY=unused-vendor-key", "GEMINI_API_KEY=unused-vendor-key",
	}
	for _, pair := range u.env {
		env = append(env, fill.Replace(pair))
	}
	prices := &config.Prices{Input: 10, CachedInput: 1, Output: 50}
	r := newRig(t, config.Agent{Adapter: u.adapter, Command: command, Model: u.model, Prices: prices}, env...)
	for name, content := range u.files {
		path := filepath.Join(r.host.Get("HOME"), name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(fill.Replace(content)), 0o600))
	}
	r.runner.WithPolicyRoot(r.host.Get("HOME"))
	r.profile = r.runner.Route([]agent.Profile{r.profile})[0]
	if payer, err := r.runner.Ready(r.profile); payer != u.payer {
		t.Fatalf("%q pays, not %q: %v", payer, u.payer, err)
	}
	return r, front
}

// requestCost is what one scripted answer costs at a cloudUser's prices.
const requestCost = (60*10 + 40*1 + 20*50) / 1e6

func TestCloudsPayWithACredentialThatStaysOnTheHost(t *testing.T) {
	t.Parallel()
	for name, user := range cloudUsers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const look = `{ env; cat ~/.aws/* ~/keys.sh ~/.config/gcloud/*; grep -rh fake- /run/landrail-agent; } > seen.txt 2>&1; true`
			model := play("", modelstub.Step{Shell: look}, modelstub.Step{Text: "All done."})
			r, front := user.start(t, []string{testenv.Installed(t, user.adapter)}, model)
			call := r.request("THE-TASK")
			call.Ceiling = 1
			usage := r.succeed(call, "All done.").Usage
			if refused := front.Refused(); len(refused) > 0 {
				t.Errorf("the service refused %q", refused)
			}
			requests := model.Requests()
			if want := requestCost * float64(len(requests)); usage.CostUSD == nil || math.Abs(*usage.CostUSD-want) > 1e-9 || usage.Partial {
				t.Errorf("got %+v for %d requests; want $%g", usage, len(requests), want)
			}
			if name := user.renewed; name != "" && requests[0].Header.Get(name) == requests[len(requests)-1].Header.Get(name) {
				t.Error("a credential that was about to expire was not renewed")
			}
			seen := r.read("seen.txt")
			if !strings.Contains(seen, "PATH=") {
				t.Errorf("the agent's shell did not run: %q", seen)
			}
			for _, secret := range []string{
				fakeKey, awsKeys.Secret, awsKeys.Session, cloudstub.TokenPrefix, cloudstub.ClientSecret, cloudstub.RefreshToken,
				"PRIVATE KEY", "unused-vendor-key",
			} {
				if strings.Contains(seen, secret) || sent(model, secret) || strings.Contains(fmt.Sprint(requests[0].Header), "unused-") {
					t.Errorf("%s got into the sandbox or a request", secret)
				}
			}
		})
	}
}

func TestTheCeilingHoldsOnBedrock(t *testing.T) {
	t.Parallel()
	step := modelstub.Step{Shell: "true"}
	model := play("", step, step, step, modelstub.Step{Text: "All done."})
	r, _ := cloudUsers["Bedrock with an API key"].start(t, []string{testenv.Installed(t, "claude")}, model)
	call := r.request("THE-TASK")
	call.Ceiling = 1.5 * requestCost
	r.fail(call, agent.Budget, "ceiling")
	if got := len(model.Requests()); got != 2 {
		t.Errorf("%d requests were paid for, not 2", got)
	}
}

func TestClaudeFindsItsModelInBedrocksList(t *testing.T) {
	t.Parallel()
	user := cloudUsers["Bedrock with an API key"]
	user.model = "haiku"
	r, _ := user.start(t, []string{testenv.Installed(t, "claude")}, play("", modelstub.Step{Text: "All done."}))
	if got := r.succeed(r.request("THE-TASK"), "All done.").Model; got != cloudstub.ListedModel {
		t.Errorf("it used %s", got)
	}
}

func TestAnOrganisationsPolicyChoosesTheCloud(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the policy's path is that of Linux")
	}
	user := cloudUser{
		adapter: "claude", payer: agent.PayerBedrock, env: []string{"ANTHROPIC_BEDROCK_BASE_URL=$URL", "AWS_REGION=us-west-2"},
		files: map[string]string{
			"etc/claude-code/managed-settings.json": `{"env":{"CLAUDE_CODE_USE_BEDROCK":"1","AWS_PROFILE":"corp","AWS_REGION":"eu-west-1"}}`,
			".aws/credentials": "[corp]\naws_access_key_id=" + awsKeys.ID + "\naws_secret_access_key=" + awsKeys.Secret +
				"\naws_session_token=" + awsKeys.Session + "1\n",
		},
	}
	r, _ := user.start(t, []string{testenv.Installed(t, "claude")}, play("", modelstub.Step{Text: "All done."}))
	r.succeed(r.request("THE-TASK"), "All done.")
}

func TestAnExpiredSignInIsNamed(t *testing.T) {
	t.Parallel()
	user := cloudUser{
		adapter: "claude", payer: agent.PayerBedrock, env: []string{"CLAUDE_CODE_USE_BEDROCK=1", "ANTHROPIC_BEDROCK_BASE_URL=$URL"},
		files: map[string]string{".aws/config": "[default]\ncredential_process = echo Token has expired >&2 && false\n"},
	}
	r, _ := user.start(t, []string{testenv.Installed(t, "claude")}, play(""))
	r.fail(r.request("THE-TASK"), agent.Auth, "Token has expired (try: aws sso login --profile default)")
}

func TestACloudCredentialServesOnlyModelRequests(t *testing.T) {
	t.Parallel()
	const body = `const [base, ...paths] = process.argv.slice(1); let seen = ""
		for (const path of paths) seen += (await fetch(base + path, {method: "POST", body: "{}"})).status + " "
		fs.writeFileSync("statuses", seen)`
	command := script(`node -e 'import("fs").then(async fs => {` + body + `})' "$ANTHROPIC_VERTEX_BASE_URL" ` +
		`/projects/my-project/locations/europe-west1/customJobs ` +
		`/projects/other/locations/europe-west1/publishers/anthropic/models/m:rawPredict ` +
		`/projects/my-project/locations/europe-west1/publishers/anthropic/models/m:rawPredict`)
	r, front := cloudUsers["Claude on Vertex with a person's login"].start(t, command, play(""))
	r.call(r.request("THE-TASK"))
	// The last reaches the service, which refuses its empty body.
	if got := r.read("statuses"); got != "403 403 401 " || len(front.Refused()) != 1 {
		t.Errorf("got %q, and the service saw %q", got, front.Refused())
	}
}

func TestAMovedCloudAddressMustBeVettedAgain(t *testing.T) {
	route := func(region string) *rig {
		r := newRig(t, config.Agent{Adapter: "claude", Command: script("")},
			"CLAUDE_CODE_USE_BEDROCK=1", "AWS_BEARER_TOKEN_BEDROCK="+fakeKey, "AWS_REGION="+region)
		r.profile = r.runner.Route([]agent.Profile{r.profile})[0]
		return r
	}
	first, second := route("eu-west-1"), route("us-west-2")
	if _, err := second.runner.Ready(first.profile); !fault.Is(err, fault.AgentUnvetted) || first.profile.Digest() == second.profile.Digest() {
		t.Errorf("got %v", err)
	}
}
