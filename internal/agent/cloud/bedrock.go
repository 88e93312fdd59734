package cloud

import (
	"cmp"
	"crypto/sha256"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/smithy-go/aws-http-auth/sigv4"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// bedrockPaths match a model's id, or its ARN with the slashes escaped.
var bedrockPaths = lazyregexp.New(`^/model/[^/]+/(invoke|invoke-with-response-stream|count-tokens)$`)

// Bedrock is Amazon's service for Claude Code.
var Bedrock = Service{
	CLIs: []string{"claude"},
	Secrets: []string{
		"AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
	},
	settings: []string{
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_SKIP_BEDROCK_AUTH", "ANTHROPIC_BEDROCK_BASE_URL", "AWS_PROFILE",
		"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_ROLE_ARN",
		"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_USE_FIPS_ENDPOINT",
	},
	Selected: func(s Setup) bool { return s.on("CLAUDE_CODE_USE_BEDROCK") },
	Find:     findBedrock,
}

func findBedrock(s Setup) (*Account, error) {
	profile := s.awsProfile()
	region := cmp.Or(s.get("AWS_REGION", "AWS_DEFAULT_REGION"), profile["region"], "us-east-1")
	if err := checkLabel("AWS_REGION", region); err != nil {
		return nil, err
	}
	domain := "." + region + ".amazonaws.com"
	if s.on("AWS_USE_FIPS_ENDPOINT") || strings.EqualFold(profile["use_fips_endpoint"], "true") {
		domain = "-fips" + domain
	}
	account := s.claudeAccount(cmp.Or(
		s.BaseURL,
		s.get("ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"),
		"https://bedrock-runtime"+domain,
	), "AWS_REGION="+region)
	authorize, err := s.bedrockAuthorizer(region)
	if err != nil {
		return nil, err
	}
	account.paths, account.looksUp = bedrockPaths(), looksUpProfiles
	account.authorize = func(r *http.Request, body []byte) ([]string, error) {
		if r.Method != http.MethodGet {
			if err := checkSelfContained(body); err != nil {
				return nil, err
			}
		} else if r.URL.Host == "bedrock-runtime"+domain { // which has only the models themselves
			r.URL.Host = "bedrock" + domain
		}
		return authorize(r, body)
	}
	return account, s.checkBeside("ANTHROPIC_BEDROCK_BASE_URL", account.Endpoint)
}

// looksUpProfiles matches the two requests by which Claude Code learns the ids
// of the region's models, and which model an ARN stands for.
func looksUpProfiles(path string, query url.Values) bool {
	if id, one := strings.CutPrefix(path, "/inference-profiles/"); one {
		return id != "" && !strings.Contains(id, "/") && len(query) == 0
	}
	return path == "/inference-profiles" && slices.Equal(query["type"], []string{"SYSTEM_DEFINED"})
}

func (s Setup) bedrockAuthorizer(region string) (egress.Authorizer, error) {
	if key := cmp.Or(s.Key, s.get("AWS_BEARER_TOKEN_BEDROCK")); key != "" {
		return inHeader("Authorization", "Bearer ", key), nil
	}
	if s.on("CLAUDE_CODE_SKIP_BEDROCK_AUTH") { // a gateway signs
		return inHeader("Authorization", "Bearer ", s.get("ANTHROPIC_AUTH_TOKEN")), nil
	}
	fetch, err := s.awsSource()
	if err != nil {
		return nil, err
	}
	current := renewing(fetch)
	return func(r *http.Request, body []byte) ([]string, error) {
		keys, err := current(r.Context())
		if err != nil {
			return nil, err
		}
		digest := sha256.Sum256(body)
		err = sigv4.New().SignRequest(&sigv4.SignRequestInput{
			Request: r, PayloadHash: digest[:], Credentials: keys, Service: "bedrock", Region: region,
		})
		return []string{keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken}, err
	}, nil
}
