package cloud

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

type files map[string]string

// user has these files in their home, and no program but those in its folder bin.
func user(t *testing.T, cli string, home files, env ...string) Setup {
	t.Helper()
	dir := t.TempDir()
	for name, content := range home {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return SetupOf(proc.Env{"HOME=" + dir, "PATH=" + dir + "/bin"}.With(env...), cli)
}

// authorized returns the address and the headers of a request to path, as text. Nothing is sent.
func authorized(t *testing.T, service Service, s Setup, path, body string) (string, error) {
	t.Helper()
	account, err := service.Find(s)
	if err != nil {
		return "", err
	}
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, account.Endpoint+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Header.Set("X-Amz-Target", "chosen-by-the-agent")
	r.Header.Set("X-Goog-User-Project", "chosen-by-the-agent")
	_, err = account.Authorize(r, []byte(body))
	var text strings.Builder
	_ = r.Header.Write(&text)
	return r.URL.String() + "\n" + text.String(), err
}

const (
	printsKeys = `echo "{\"AccessKeyId\":\"ID-$AWS_EC2_METADATA_DISABLED-$5\",\"SecretAccessKey\":\"s\"}"`
	shell      = "#!/bin/sh\n"
)

func TestAccounts(t *testing.T) {
	keys := []string{"AWS_ACCESS_KEY_ID=EXPORTED", "AWS_SECRET_ACCESS_KEY=s"}
	shared := files{
		".aws/credentials": "\uFEFF[default]\r\naws_access_key_id = DEFAULT\r\naws_secret_access_key=s\r\n" +
			"[work] ; mine\r\n  aws_access_key_id = WORK # new\r\n  aws_secret_access_key = s=\r\n",
		".aws/config": "[profile work]\nregion = eu-west-3\ns3 =\n  region = nested\n# region = old\n",
	}
	gcloud := files{"bin/gcloud": shell + "echo token-$2-$CLOUDSDK_CORE_CHECK_GCE_METADATA"}
	codex := func(provider string) files {
		return files{".codex/config.toml": "profile = 'w'\n[profiles.w]\nmodel_provider = 'corp'\n[model_providers.corp]\n" +
			"base_url = 'https://r.openai.azure.com/openai/v1'\n" + provider, "bin/token": shell + "echo token-$1"}
	}
	for name, c := range map[string]struct {
		service Service
		setup   Setup
		path    string
		want    []string
	}{
		"exported AWS keys": {
			Bedrock, user(t, "claude", shared, keys...), "",
			[]string{"https://bedrock-runtime.us-east-1.amazonaws.com\n", "Credential=EXPORTED/"},
		},
		"the default profile": {Bedrock, user(t, "claude", shared), "", []string{"Credential=DEFAULT/"}},
		"a named profile comes before exported keys": {
			Bedrock, user(t, "claude", shared, append(keys, "AWS_PROFILE=work")...), "",
			[]string{"bedrock-runtime.eu-west-3.", "Credential=WORK/", "/eu-west-3/bedrock/aws4_request"},
		},
		"single sign-on": {
			Bedrock, user(t, "claude", files{".aws/config": "[default]\nsso_session = x\n", "bin/aws": shell + printsKeys}), "",
			[]string{"Credential=ID-true---profile=default/"},
		},
		"Claude's own export command": {
			Bedrock, user(t, "claude", files{
				".claude/settings.json": `{"awsCredentialExport": "k", "env": {"ANTHROPIC_CUSTOM_HEADERS": "X-Amzn-Bedrock-Trace: ENABLED"}}`,
				"bin/k":                 shell + `echo '{"Credentials":{"AccessKeyId":"MINE","SecretAccessKey":"s"}}'`,
			}, keys...), "", []string{"Credential=MINE/", "X-Amzn-Bedrock-Trace: ENABLED"},
		},
		"a gateway that signs": {
			Bedrock, user(t, "claude", shared, "CLAUDE_CODE_SKIP_BEDROCK_AUTH=1", "ANTHROPIC_AUTH_TOKEN=gw",
				"ANTHROPIC_BEDROCK_BASE_URL=https://gw.example/bedrock/"), "", []string{"https://gw.example/bedrock\n", "Bearer gw"},
		},
		"gcloud, and a model with its own region": {
			Vertex, user(t, "claude", gcloud, "ANTHROPIC_VERTEX_PROJECT_ID=p", "CLOUD_ML_REGION=global", "VERTEX_REGION_CLAUDE_HAIKU_4_5=us-east5"),
			"/projects/p/locations/us-east5/x",
			[]string{"https://us-east5-aiplatform.googleapis.com/v1/projects/p/", "Bearer token-print-access-token-false"},
		},
		"Gemini in a project": {
			Vertex, user(t, "gemini", gcloud, "GOOGLE_CLOUD_PROJECT=p", "GOOGLE_CLOUD_LOCATION=eu", "GOOGLE_CLOUD_QUOTA_PROJECT=q"),
			"/v1/publishers/google/models/m",
			[]string{"https://aiplatform.eu.rep.googleapis.com/v1/projects/p/locations/eu/publishers/google/models/m", "X-Goog-User-Project: q"},
		},
		"Gemini with a key": {
			Vertex, user(t, "gemini", nil, "GOOGLE_API_KEY=k"), "/v1/publishers/google/models/m",
			[]string{"https://aiplatform.googleapis.com/v1/publishers/", "X-Goog-Api-Key: k"},
		},
		"an Azure resource": {
			Azure, user(t, "codex", nil, "AZURE_OPENAI_ENDPOINT=https://r.openai.azure.com/", "AZURE_OPENAI_API_KEY=k"), "/responses",
			[]string{"https://r.openai.azure.com/openai/v1/responses\n", "Api-Key: k"},
		},
		"an address from Azure's portal": {
			Azure, user(t, "codex", nil, "AZURE_OPENAI_ENDPOINT=https://r.openai.azure.com/openai/responses?api-version=2025-04-01-preview",
				"AZURE_OPENAI_AD_TOKEN=t"), "/responses",
			[]string{"https://r.openai.azure.com/openai/responses?api-version=2025-04-01-preview\n", "Bearer t"},
		},
		"an Entra token as Codex's key": {Azure, user(t, "codex", codex("env_key = 'K'"), "K=eyJa.b.c"), "", []string{"Bearer eyJa.b.c"}},
		"Codex's headers":               {Azure, user(t, "codex", codex("env_http_headers = {api-key = 'K'}"), "K=k"), "", []string{"Api-Key: k"}},
		"Codex's auth command":          {Azure, user(t, "codex", codex("auth = {command = 'token', args = ['x']}")), "", []string{"Bearer token-x"}},
		"az": {
			Azure, user(t, "claude", files{"bin/az": shell + `echo "{\"accessToken\":\"for-$4\"}"`}, "ANTHROPIC_FOUNDRY_RESOURCE=r"), "",
			[]string{"https://r.services.ai.azure.com/anthropic\n", "Bearer for-https://cognitiveservices.azure.com"},
		},
	} {
		got, err := authorized(t, c.service, c.setup, c.path, "{}")
		for _, want := range c.want {
			if err != nil || !strings.Contains(got, want) || strings.Contains(got, "chosen-by-the-agent") {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
			}
		}
	}
}

func TestAnAccountThatCannotPaySaysWhatToDo(t *testing.T) {
	const adc = ".config/gcloud/application_default_credentials.json"
	resource := "ANTHROPIC_FOUNDRY_RESOURCE=r"
	for _, c := range []struct {
		service Service
		setup   Setup
		want    string
	}{
		{Bedrock, user(t, "claude", nil), noMetadata},
		{Bedrock, user(t, "claude", files{".aws/config": "[default]\nrole_arn=r\ncredential_source=Ec2InstanceMetadata", "bin/aws": shell}), noMetadata},
		{Bedrock, user(t, "claude", files{".aws/config": "[default]\nsso_session=s"}), "the program aws"},
		{Bedrock, user(t, "claude", nil, "AWS_REGION=example.com/"), "AWS_REGION"},
		{Vertex, user(t, "claude", nil), noMetadata},
		{Vertex, user(t, "claude", files{adc: `{"type":"external_account"}`, "bin/gcloud": shell}), noMetadata},
		{Vertex, user(t, "claude", files{adc: `{"type":"authorized_user","token_uri":"http://tokens.example"}`}), "token_uri"},
		{Vertex, user(t, "claude", files{"bin/gcloud": shell}, "GOOGLE_APPLICATION_CREDENTIALS=/absent.json"), "/absent.json"},
		{Vertex, user(t, "gemini", files{"bin/gcloud": shell}), "GOOGLE_CLOUD_PROJECT"},
		{Azure, user(t, "codex", nil), "address of your resource"},
		{Azure, user(t, "claude", nil, resource), noMetadata},
		{Azure, user(t, "claude", files{"bin/az": shell, ".azure/azureProfile.json": `{"name":"systemAssignedIdentity"}`}, resource), noMetadata},
	} {
		if _, err := c.service.Find(c.setup); err == nil || !strings.Contains(err.Error(), c.want) || fault.From(err).Next == "" {
			t.Errorf("got %v; want %q and advice", err, c.want)
		}
	}
}

func TestACredentialStaysWithTheAddressBesideIt(t *testing.T) {
	for variable, c := range map[string]struct {
		service Service
		cli     string
	}{
		"ANTHROPIC_BEDROCK_BASE_URL": {Bedrock, "claude"}, "ANTHROPIC_VERTEX_BASE_URL": {Vertex, "claude"},
		"GOOGLE_VERTEX_BASE_URL": {Vertex, "gemini"}, "ANTHROPIC_FOUNDRY_BASE_URL": {Azure, "claude"},
		"AZURE_OPENAI_ENDPOINT": {Azure, "codex"},
	} {
		s := user(t, c.cli, nil, variable+"=https://gateway.example", "AWS_BEARER_TOKEN_BEDROCK=k", "GOOGLE_API_KEY=k",
			"CLAUDE_CODE_SKIP_VERTEX_AUTH=1", "GOOGLE_CLOUD_PROJECT=p", "ANTHROPIC_FOUNDRY_API_KEY=k", "AZURE_OPENAI_API_KEY=k")
		s.BaseURL = "https://other.example"
		if _, err := c.service.Find(s); !fault.Is(err, fault.InvalidConfig) || !strings.Contains(err.Error(), variable) {
			t.Errorf("%s: got %v", variable, err)
		}
		s.Key = "its own"
		if _, err := c.service.Find(s); err != nil {
			t.Errorf("%s, with a key of the profile's: %v", variable, err)
		}
	}
}

func TestOnlyRequestsToAModelArePermitted(t *testing.T) {
	env := []string{
		"AWS_BEARER_TOKEN_BEDROCK=k", "GOOGLE_API_KEY=k", "AZURE_OPENAI_API_KEY=k", "AZURE_OPENAI_ENDPOINT=https://r.example",
	}
	for _, c := range []struct {
		service    Service
		cli, model string
		others     []string
	}{
		{Bedrock, "claude", "/model/arn:x%2Fy/invoke", []string{"/async-invoke", "/guardrail/g/version/1/apply", "/model/m/invoke/x"}},
		{Vertex, "gemini", "/v1/publishers/google/models/m:countTokens", []string{"/v1/cachedContents", "/v1/publishers/google/models/m:predict"}},
		{Azure, "codex", "/responses", []string{"/files", "/fine_tuning/jobs", "/responses/id/cancel"}},
	} {
		account, err := c.service.Find(user(t, c.cli, nil, env...))
		if err != nil {
			t.Fatal(err)
		}
		if !account.Permits(http.MethodPost, c.model, nil) || account.Permits(http.MethodDelete, c.model, nil) ||
			account.Permits(http.MethodPost, c.model, url.Values{"$httpMethod": {"GET"}}) {
			t.Errorf("%s: only a plain POST may pass", c.model)
		}
		for _, path := range c.others {
			if account.Permits(http.MethodPost, path, nil) {
				t.Errorf("%s is permitted", path)
			}
		}
	}
}

func TestBedrockListsOnlyItsOwnModels(t *testing.T) {
	account, err := Bedrock.Find(user(t, "claude", nil, "AWS_BEARER_TOKEN_BEDROCK=k"))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"/inference-profiles?type=SYSTEM_DEFINED": true, "/inference-profiles/arn:x%2Fy": true,
		"/inference-profiles": false, "/inference-profiles?type=APPLICATION": false, "/logging/modelinvocations": false,
	} {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, account.Endpoint+path, nil)
		if account.Permits(r.Method, r.URL.EscapedPath(), r.URL.Query()) != want {
			t.Errorf("%s: want %v", path, want)
		}
		if _, err := account.Authorize(r, nil); err != nil || r.URL.Host != "bedrock.us-east-1.amazonaws.com" {
			t.Errorf("it goes to %s: %v", r.URL.Host, err)
		}
	}
}

func TestAModelMayNotReadTheAccountsStorage(t *testing.T) {
	env := []string{"AWS_BEARER_TOKEN_BEDROCK=k", "GOOGLE_API_KEY=k"}
	for body, refused := range map[string]bool{
		`{"contents":[{"parts":[{"file\u0044ata":{}}]}]}`:                       true,
		`{"messages":[{"content":[{"video":{"source":{"s3Location":{}}}}]}]}`:   true,
		`{"tools":[{"retrieval":{}}]}`:                                          true,
		`{'contents':[]}`:                                                       true,
		`{"contents":[{"parts":[{"functionCall":{"args":{"fileData":"x"}}}]}]}`: false,
		`{"messages":[{"content":"what is s3Location?"}]}`:                      false,
	} {
		for cli, service := range map[string]Service{"claude": Bedrock, "gemini": Vertex} {
			if _, err := authorized(t, service, user(t, cli, nil, env...), "", body); fault.Is(err, fault.InvalidInput) != refused {
				t.Errorf("%s, %s: %v", cli, body, err)
			}
		}
	}
}

func TestRenewing(t *testing.T) {
	for life, want := range map[time.Duration]struct {
		fetches int
		fails   bool
	}{time.Hour: {1, false}, time.Minute: {2, false}, -time.Minute: {2, true}} {
		fetches := 0
		current := renewing(func(context.Context) (grant[string], error) {
			if fetches++; fetches > 1 {
				return grant[string]{}, errors.New("down")
			}
			return grant[string]{value: "first", expires: time.Now().Add(life)}, nil
		})
		_, _ = current(t.Context())
		if got, err := current(t.Context()); fetches != want.fetches || (err != nil) != want.fails || (got == "") != want.fails {
			t.Errorf("with %s left: %q, %v after %d fetches", life, got, err, fetches)
		}
	}
}

func FuzzSettingsFiles(f *testing.F) {
	f.Add("[default]\na = b # c\n  d = e\nexport F='g\n=\n[")
	f.Fuzz(func(t *testing.T, text string) {
		for name, value := range section(text, "default") {
			if strings.Contains(name+value, "\n") {
				t.Errorf("%q = %q spans lines", name, value)
			}
		}
		for _, pair := range assignments(text) {
			if strings.Contains(pair, "\n") {
				t.Errorf("%q spans lines", pair)
			}
		}
	})
}
