package identity

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/task/manifest"
)

var (
	roleARN     = lazyregexp.New(`^arn:aws[a-z-]*:iam::\d{12}:role/\S+$`)
	sessionName = lazyregexp.New(`^[\w+=,.@-]{2,64}$`)
	regionName  = lazyregexp.New(`^[a-z]+(-[a-z]+)+-\d+$`)
)

type assumeRole struct {
	Role       string `config:"role_arn"`
	Region     string `config:"region"`
	Session    string `config:"session_name"`
	Seconds    *int   `config:"duration_seconds"`
	ExternalID string `config:"external_id"`
	Endpoint   string `config:"sts_endpoint"`
}

// stsAnswer holds an AssumeRoleResponse or an ErrorResponse.
type stsAnswer struct {
	KeyID      string    `xml:"AssumeRoleResult>Credentials>AccessKeyId"`
	Key        string    `xml:"AssumeRoleResult>Credentials>SecretAccessKey"`
	Token      string    `xml:"AssumeRoleResult>Credentials>SessionToken"`
	Expiration time.Time `xml:"AssumeRoleResult>Credentials>Expiration"`
	ARN        string    `xml:"AssumeRoleResult>AssumedRoleUser>Arn"`
	Code       string    `xml:"Error>Code"`
	Message    string    `xml:"Error>Message"`
}

func (p *assumeRole) check(c *checker, _ manifest.Identity) {
	c.require("role_arn", p.Role)
	c.matches("role_arn", p.Role, roleARN(), "like arn:aws:iam::123456789012:role/NAME")
	c.matches("region", p.Region, regionName(), "like eu-west-1")
	c.matches("session_name", p.Session, sessionName(), "2 to 64 letters, digits and _+=,.@-")
	c.between("duration_seconds", p.Seconds, 900, 43200)
	c.endpoint("sts_endpoint", p.Endpoint)
}

func (p *assumeRole) fetch(ctx context.Context, r *request) (grant, error) {
	region := cmp.Or(p.Region, r.Host.Get("AWS_DEFAULT_REGION"), r.Host.Get("AWS_REGION"), "us-east-1")
	if !regionName().MatchString(region) {
		return grant{}, fault.New(fault.InvalidInput, "%q is not an AWS region", region).
			Then("correct AWS_DEFAULT_REGION or AWS_REGION")
	}
	endpoint := cmp.Or(
		p.Endpoint,
		r.Host.Get("AWS_ENDPOINT_URL_STS"),
		r.Host.Get("AWS_ENDPOINT_URL"),
		regionalSTS(region),
	)
	client, err := r.service(endpoint)
	if err != nil {
		return grant{}, err
	}
	call, err := p.signed(ctx, r, endpoint, region)
	if err != nil {
		return grant{}, err
	}
	status, body, err := send(client, call)
	if err != nil {
		return grant{}, err
	}
	var answer stsAnswer
	err = xml.Unmarshal(body, &answer)
	if status != http.StatusOK {
		return grant{}, r.refused(call.URL.Host, status, answer.Code, answer.Message)
	}
	if err != nil || given(answer.KeyID, answer.Key, answer.Token) < 3 {
		return grant{}, unanswered(call.URL.Host, errors.New("it holds no credentials"))
	}
	part := func(kind, value string) credential {
		return credential{
			Credential: Credential{Kind: kind, ExpiresAt: expiry(answer.Expiration)},
			Value:      strings.TrimSpace(value),
		}
	}
	return grant{
		principal: strings.TrimSpace(answer.ARN),
		chain:     []Hop{{Kind: "role", Principal: p.Role, Grant: "assume-role", Validated: true}},
		credentials: map[string]credential{
			"access_key_id":     part("aws-key-id", answer.KeyID),
			"secret_access_key": part("aws-secret-key", answer.Key),
			accessToken:         part("aws-session-token", answer.Token),
		},
	}, nil
}

func regionalSTS(region string) string {
	if strings.HasPrefix(region, "cn-") {
		return "https://sts." + region + ".amazonaws.com.cn/"
	}
	return "https://sts." + region + ".amazonaws.com/"
}

// signed builds the call, under the keys in the user's environment.
func (p *assumeRole) signed(ctx context.Context, r *request, endpoint, region string) (*http.Request, error) {
	keys := credentials.Credentials{SessionToken: strings.TrimSpace(r.Host.Get("AWS_SESSION_TOKEN"))}
	r.secrets = append(r.secrets, keys.SessionToken)
	var err error
	keys.AccessKeyID, err = r.secret(ctx, manifest.ValueFrom{Env: "AWS_ACCESS_KEY_ID"})
	if err != nil {
		return nil, err
	}
	keys.SecretAccessKey, err = r.secret(ctx, manifest.ValueFrom{Env: "AWS_SECRET_ACCESS_KEY"})
	if err != nil {
		return nil, err
	}
	form := url.Values{
		"Action": {"AssumeRole"}, "Version": {"2011-06-15"}, "RoleArn": {p.Role},
		"RoleSessionName": {cmp.Or(p.Session, "agentcli-session")}, // trust policies may name it
		"DurationSeconds": {strconv.Itoa(*cmp.Or(p.Seconds, new(3600)))},
	}
	setGiven(form, "ExternalId", p.ExternalID)
	body := form.Encode()
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	call.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	digest := sha256.Sum256([]byte(body))
	return call, sigv4.New().
		SignRequest(&sigv4.SignRequestInput{
			Request: call, PayloadHash: digest[:], Credentials: keys, Service: "sts", Region: region,
		})
}
