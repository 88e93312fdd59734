package identity

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

const deployRole = "arn:aws:iam::123456789012:role/deploy"

var awsKeys = []string{"AWS_ACCESS_KEY_ID=ASIACALLER", "AWS_SECRET_ACCESS_KEY=" + planted + "-caller", "AWS_SESSION_TOKEN=" + planted + "-session", "AWS_REGION=eu-west-1"}

// signatureV4 is written from AWS's description, and shares nothing with the signer.
func signatureV4(r *http.Request, body []byte, secret, scope, signed string) string {
	lines := []string{r.Method, r.URL.Path, r.URL.Query().Encode()}
	for name := range strings.SplitSeq(signed, ";") {
		value := r.Header.Get(name)
		if name == "host" {
			value = r.Host
		}
		lines = append(lines, name+":"+value)
	}
	canonical := fmt.Sprintf("%s\n\n%s\n%x", strings.Join(lines, "\n"), signed, sha256.Sum256(body))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4" + secret)
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key)
}

// The case is get-vanilla, of AWS's test suite for signers. Nothing is sent.
func TestTheMockComputesAWSsPublishedSignature(t *testing.T) {
	r := &http.Request{Method: http.MethodGet, Host: "example.amazonaws.com", URL: &url.URL{Path: "/"}, Header: http.Header{"X-Amz-Date": {"20150830T123600Z"}}}
	equal(t, signatureV4(r, nil, "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY", "20150830/us-east-1/service/aws4_request", "host;x-amz-date"),
		"5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31")
}

func sts(w http.ResponseWriter, r *http.Request) {
	fail := func(status int, code string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `<ErrorResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><Error><Type>Sender</Type><Code>%s</Code></Error></ErrorResponse>`, code)
	}
	body := must(io.ReadAll(r.Body))
	form := must(url.ParseQuery(string(body)))
	auth := regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), ?SignedHeaders=(\S*host;x-amz-date\S*), ?Signature=(\w+)$`).FindStringSubmatch(r.Header.Get("Authorization"))
	at, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	seconds, _ := strconv.Atoi(form.Get("DurationSeconds"))
	switch {
	case auth == nil:
		fail(400, "IncompleteSignature")
	case auth[1] != "ASIACALLER" || r.Header.Get("X-Amz-Security-Token") != planted+"-session":
		fail(403, "InvalidClientTokenId")
	case time.Since(at).Abs() > 15*time.Minute, auth[2] != at.Format("20060102")+"/eu-west-1/sts/aws4_request",
		auth[4] != signatureV4(r, body, planted+"-caller", auth[2], auth[3]):
		fail(403, "SignatureDoesNotMatch")
	case !strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") || form.Get("Action") != "AssumeRole" || form.Get("Version") != "2011-06-15":
		fail(400, "InvalidAction")
	case seconds < 900 || seconds > 3600 || len(form.Get("RoleSessionName")) < 2:
		fail(400, "ValidationError")
	case form.Get("RoleArn") != deployRole || form.Get("ExternalId") != "tenant=7":
		fail(403, "AccessDenied")
	default:
		fmt.Fprintf(w, `<AssumeRoleResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleResult>
			<AssumedRoleUser><Arn>arn:aws:sts::123456789012:assumed-role/deploy/%s</Arn></AssumedRoleUser>
			<Credentials><AccessKeyId>ASIAISSUED</AccessKeyId><SecretAccessKey>%[2]s-key</SecretAccessKey><SessionToken>%[2]s-token</SessionToken>
			<Expiration>2040-01-02T03:04:05Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`, form.Get("RoleSessionName"), planted)
	}
}

func role(endpoint string) manifest.Identity {
	return declare(`{"provider": "aws-sts-assume-role", "auth": {"provider_config": {"role_arn": %q, "external_id": "tenant=7", "sts_endpoint": %q}}}`, deployRole, endpoint)
}

func TestAssumeRole(t *testing.T) {
	endpoint := serve(t, sts)
	with := func(env ...string) Sources { return machine(t, append(awsKeys, env...)...) }
	for _, resolved := range []*Resolved{resolve(t, role(endpoint), with()), resolve(t, role(""), with("AWS_ENDPOINT_URL_STS="+endpoint))} {
		equal(t, []string{held(resolved, "access_key_id"), held(resolved, "secret_access_key"), held(resolved, accessToken)},
			[]string{"ASIAISSUED", planted + "-key", planted + "-token"})
		equal(t, resolved.Summary().Subject.Asserted, "arn:aws:sts::123456789012:assumed-role/deploy/agentcli-session")
		equal(t, resolved.Summary().Credentials[accessToken].ExpiresAt.Year(), 2040)
	}
	refuse(t, role(endpoint), with("AWS_SECRET_ACCESS_KEY=another"), fault.TokenRequestFailed, "SignatureDoesNotMatch")
	refuse(t, role(endpoint), with("AWS_DEFAULT_REGION=us-east-2"), fault.TokenRequestFailed, "SignatureDoesNotMatch")
	refuse(t, role(endpoint), with("AWS_SESSION_TOKEN="), fault.TokenRequestFailed, "InvalidClientTokenId")
	refuse(t, role(endpoint), with("AWS_ACCESS_KEY_ID="), fault.TokenNotFound, "AWS_ACCESS_KEY_ID")
	refuse(t, role(endpoint), with("AWS_REGION=a/b"), fault.InvalidInput, "not an AWS region")
	refuse(t, role(""), with("AWS_ENDPOINT_URL_STS="+strings.Replace(unvisited(t), "//", "//me:"+planted+"@", 1)), fault.InvalidInput, "no user or password")
}

func TestGoogleMetadata(t *testing.T) {
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		account := regexp.MustCompile(`^/computeMetadata/v1/instance/service-accounts/(default|ci@p\.test)/token$`).FindStringSubmatch(r.URL.Path)
		switch {
		case r.Header.Get("Metadata-Flavor") != "Google" || r.Header.Get("X-Forwarded-For") != "":
			http.Error(w, "Missing Metadata-Flavor:Google header.", http.StatusForbidden)
		case r.Method != http.MethodGet || account == nil:
			http.NotFound(w, r)
		default:
			reply(w, 200, object{"access_token": planted + " " + account[1] + " " + r.URL.Query().Get("scopes"), "expires_in": 3599, "token_type": "Bearer"})
		}
	})
	workload := func(account, endpoint string) manifest.Identity {
		return declare(`{"provider": "gcp-workload-identity", "auth": {"provider_config": {"scopes": ["a", "b"], "service_account_email": %q, "metadata_endpoint": %q}}}`, account, endpoint)
	}
	resolved := resolve(t, workload("", endpoint), machine(t))
	equal(t, held(resolved, accessToken), planted+" default a,b")
	equal(t, time.Until(resolved.Summary().Credentials[accessToken].ExpiresAt).Round(time.Hour), time.Hour)

	narrowed := workload("ci@p.test", "")
	narrowed.Auth.Scopes = []string{"b"}
	equal(t, held(resolve(t, narrowed, machine(t, "GCE_METADATA_HOST="+strings.TrimPrefix(endpoint, "http://"))), accessToken), planted+" ci@p.test b")
	refuse(t, workload("other@p.test", endpoint), machine(t), fault.TokenRequestFailed, "404")
}

func imds(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	switch {
	case r.Header.Get("Metadata") != "true":
		reply(w, 400, object{"error": "bad_request_102"})
	case r.Method != http.MethodGet || r.URL.Path != "/metadata/identity/oauth2/token" || query.Get("api-version") < "2018-02-01":
		reply(w, 400, object{"error": "invalid_request"})
	case query.Get("client_id") != "assigned":
		reply(w, 400, object{"error": "invalid_request", "error_description": "Identity not found"})
	case !strings.Contains(query.Get("resource"), ":"):
		reply(w, 400, object{"error": "invalid_resource"})
	default:
		reply(w, 200, object{"access_token": planted + " for " + query.Get("resource"), "expires_in": "3599", "expires_on": "2208988800", "token_type": "Bearer"})
	}
}

func managed(endpoint, resource string) manifest.Identity {
	return declare(`{"provider": "azure-managed-identity", "auth": {"provider_config": {"resource": %q, "client_id": "assigned", "metadata_endpoint": %q}}}`, resource, endpoint)
}

func TestAzureMetadata(t *testing.T) {
	endpoint := serve(t, imds)
	resolved := resolve(t, managed("", "urn:a&b"), machine(t, "AZURE_POD_IDENTITY_AUTHORITY_HOST="+endpoint))
	equal(t, held(resolved, accessToken), planted+" for urn:a&b")
	equal(t, resolved.Summary().Credentials[accessToken].ExpiresAt, time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC))
	refuse(t, managed(endpoint, "unknown"), machine(t), fault.TokenRequestFailed, "invalid_resource")
}

func TestASilentServerCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	endpoint := serve(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	_, err := Resolve(ctx, managed(endpoint, "urn:api"), machine(t))
	equal(t, errors.Is(err, context.Canceled), true)
}

func TestEntraAgent(t *testing.T) {
	key := newKey()
	const federated = planted + " for api://AzureADTokenExchange"
	login := serve(t, func(w http.ResponseWriter, r *http.Request) {
		field := r.PostFormValue
		issue := func(claims object) {
			reply(w, 200, object{"access_token": mint(key, claims), "token_type": "Bearer", "expires_in": 3599})
		}
		exchange, user := verified(key, field("client_assertion")), verified(key, field("assertion"))
		switch own := field("grant_type") == "client_credentials"; {
		case r.URL.Path != "/tenant/oauth2/v2.0/token" || field("client_assertion_type") != "urn:ietf:params:oauth:client-assertion-type:jwt-bearer":
			reply(w, 400, object{"error": "invalid_request"})
		case own && field("client_id") == "blueprint" && field("client_assertion") == federated && field("scope") == "api://AzureADTokenExchange/.default":
			issue(object{"aud": "blueprint", "for": field("fmi_path")})
		case exchange["aud"] != "blueprint" || exchange["for"] != field("client_id"):
			reply(w, 401, object{"error": "invalid_client"})
		case own && strings.HasSuffix(field("scope"), "/.default"):
			issue(object{"sub": field("client_id")})
		case field("grant_type") == "urn:ietf:params:oauth:grant-type:jwt-bearer" && field("requested_token_use") == "on_behalf_of" && user["aud"] == "blueprint":
			issue(object{"sub": user["sub"]})
		default:
			reply(w, 400, object{"error": "invalid_grant"})
		}
	})
	agent := func(authority, auth string) manifest.Identity {
		return declare(`{"provider": "entra-agent-id", "auth": {%s "scopes": ["urn:api/.default"], "provider_config": {"authority": %q,
			"tenant_id": "tenant", "blueprint_app_id": "blueprint", "agent_identity_id": "agent", "managed_identity_client_id": "assigned"}}}`, auth, authority)
	}
	blueprint := Hop{"blueprint", "blueprint", "fmi", true}

	resolved := resolve(t, agent("", ""), machine(t, "AZURE_AUTHORITY_HOST="+login, "AZURE_POD_IDENTITY_AUTHORITY_HOST="+serve(t, imds)))
	equal(t, verified(key, held(resolved, accessToken)), object{"sub": "agent"})
	equal(t, resolved.Summary().Chain, []Hop{blueprint})

	forUser := agent(login+"/tenant/", `"mode": "on-behalf-of", "inputs": {"client_assertion": "`+federated+`", "user_assertion": {"value_from": {"env": "USER_TOKEN"}}},`)
	resolved = resolve(t, forUser, machine(t, "USER_TOKEN="+mint(key, object{"aud": "blueprint", "sub": "ada"})))
	equal(t, verified(key, held(resolved, accessToken)), object{"sub": "ada"})
	equal(t, resolved.Summary().Chain, []Hop{{"subject", "ada", "on-behalf-of", true}, blueprint})

	refuse(t, forUser, machine(t, "USER_TOKEN="+mint(key, object{"aud": "other"})), fault.TokenRequestFailed, "invalid_grant")
	refuse(t, agent(login+"/tenant", ""), machine(t, assertionVariable+"="+planted+"-stale"), fault.TokenRequestFailed, "invalid_client")
}
