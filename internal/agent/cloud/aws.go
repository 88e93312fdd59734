package cloud

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"

	"github.com/landrail/landrail/internal/base/fault"
)

type awsKeys = credentials.Credentials

func (s Setup) awsProfileName() string { return cmp.Or(s.get("AWS_PROFILE"), "default") }

// awsProfile returns the settings of the user's profile, from both of AWS's shared files.
func (s Setup) awsProfile() map[string]string {
	name := s.awsProfileName()
	config, _ := readText(s.awsFile("AWS_CONFIG_FILE", "config"))
	secrets, _ := readText(s.awsFile("AWS_SHARED_CREDENTIALS_FILE", "credentials"))
	profile := map[string]string{}
	if name == "default" {
		profile = section(string(config), name)
	}
	maps.Copy(profile, section(string(config), "profile "+name))
	maps.Copy(profile, section(string(secrets), name))
	return profile
}

func (s Setup) awsFile(variable, name string) string { return s.file(variable, ".aws/"+name, "") }

// section returns one section of an AWS file, without the settings that are nested below another.
func section(text, name string) map[string]string {
	settings := map[string]string{}
	inside, indent := false, -1
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		depth := len(line) - len(strings.TrimLeft(line, " \t"))
		key, value, assigns := strings.Cut(trimmed, "=")
		switch {
		case strings.HasPrefix(trimmed, "["):
			title, _, _ := strings.Cut(trimmed[1:], "]")
			inside, indent = strings.Join(strings.Fields(strings.ReplaceAll(title, `"`, "")), " ") == name, -1
		case !inside || !assigns || strings.IndexAny(trimmed, "#;") == 0:
		case indent < 0 || depth <= indent:
			value, _, _ = strings.Cut(value, " #")
			indent = depth
			settings[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return settings
}

// awsSource chooses among the user's credentials in the order of the AWS library in Claude Code.
func (s Setup) awsSource() (source[awsKeys], error) {
	name, profile := s.awsProfileName(), s.awsProfile()
	exported := awsKeys{
		AccessKeyID: s.get("AWS_ACCESS_KEY_ID"), SecretAccessKey: s.get("AWS_SECRET_ACCESS_KEY"),
		SessionToken: s.get("AWS_SESSION_TOKEN"),
	}
	delegated := profile["role_arn"]+profile["sso_session"]+profile["sso_start_url"]+profile["login_session"] != ""
	pays := delegated || complete(profileKeys(profile)) || profile["credential_process"] != ""
	switch from := profile["credential_source"]; {
	case s.awsExport != "":
		return s.awsHelper("the awsCredentialExport command", "/bin/sh", "-c", s.awsExport), nil
	case complete(exported) && (s.get("AWS_PROFILE") == "" || !pays):
		return func(context.Context) (grant[awsKeys], error) { return grant[awsKeys]{value: exported}, nil }, nil
	case from != "" && from != "Environment":
		return nil, fault.New(fault.AuthMissing, "the AWS profile %s takes its keys from %s, and %s",
			name, from, noMetadata).Then("export AWS_BEARER_TOKEN_BEDROCK=<a Bedrock API key>")
	case delegated || !pays && s.get("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		if !s.has("aws") {
			return nil, fault.New(fault.AuthMissing,
				"the AWS profile %s needs a role or a sign-in, for which landrail asks the program aws", name).
				Then("install version 2 of the AWS CLI")
		}
		args := []string{"aws", "configure", "export-credentials", "--format", "process"}
		if delegated {
			args = append(args, "--profile="+name)
		}
		return s.awsHelper("aws configure export-credentials", args...), nil
	case complete(profileKeys(profile)):
		// Another program may replace the keys at any time, so they count as expired and are read again.
		return func(context.Context) (grant[awsKeys], error) {
			keys := profileKeys(s.awsProfile())
			if !complete(keys) {
				return grant[awsKeys]{}, fault.New(fault.AuthMissing, "the AWS profile %s has lost its keys", name)
			}
			return grant[awsKeys]{value: keys, expires: time.Now().Add(margin)}, nil
		}, nil
	case pays:
		return s.awsHelper("the credential_process of "+name, "/bin/sh", "-c", profile["credential_process"]), nil
	}
	return nil, fault.New(fault.AuthMissing,
		"Bedrock needs AWS credentials, and neither the AWS variables nor the AWS profile %s has any; %s",
		name, noMetadata).Then("aws configure sso, or: export AWS_BEARER_TOKEN_BEDROCK=<a Bedrock API key>")
}

func complete(keys awsKeys) bool { return keys.AccessKeyID != "" && keys.SecretAccessKey != "" }

func profileKeys(profile map[string]string) awsKeys {
	return awsKeys{
		AccessKeyID: profile["aws_access_key_id"], SecretAccessKey: profile["aws_secret_access_key"],
		SessionToken: profile["aws_session_token"],
	}
}

// printedKeys is what a credential_process prints. The answer of STS has the same below Credentials.
type printedKeys struct {
	ID          string       `json:"AccessKeyId"`
	Secret      string       `json:"SecretAccessKey"`
	Token       string       `json:"SessionToken"`
	Expiration  string       `json:"Expiration"`
	Credentials *printedKeys `json:"Credentials"`
}

func (s Setup) awsHelper(name string, args ...string) source[awsKeys] {
	h := helper{
		name: name, args: args, login: "aws sso login --profile " + s.awsProfileName(),
		env: s.env.Without("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI").
			With("AWS_EC2_METADATA_DISABLED=true"),
	}
	return func(ctx context.Context) (grant[awsKeys], error) {
		out, err := h.output(ctx)
		if err != nil {
			return grant[awsKeys]{}, err
		}
		printed := &printedKeys{}
		err = json.Unmarshal(out, printed)
		printed = cmp.Or(printed.Credentials, printed)
		keys := awsKeys{AccessKeyID: printed.ID, SecretAccessKey: printed.Secret, SessionToken: printed.Token}
		if err != nil || !complete(keys) {
			return grant[awsKeys]{}, h.failed("printed no JSON with AccessKeyId and SecretAccessKey")
		}
		expires, _ := time.Parse(time.RFC3339, printed.Expiration) // otherwise the end is not known
		return grant[awsKeys]{value: keys, expires: expires}, nil
	}
}
