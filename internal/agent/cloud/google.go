package cloud

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

const (
	googleScope    = "https://www.googleapis.com/auth/cloud-platform"
	googleTokenURL = "https://oauth2.googleapis.com/token"
	googleSignIn   = "gcloud auth application-default login"
)

// A googleLogin is the user's identity at Google Cloud.
type googleLogin struct {
	authorize egress.Authorizer
	project   string // that of a service account, or ""
}

// googleFile is a file of application default credentials.
type googleFile struct {
	Type         string `json:"type"`
	TokenURL     string `json:"token_uri"`
	Project      string `json:"project_id"`
	QuotaProject string `json:"quota_project_id"`

	Email string `json:"client_email"`
	Key   string `json:"private_key"`
	KeyID string `json:"private_key_id"`

	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	RefreshToken string `json:"refresh_token"`
}

// googleLogin uses the application default credentials, and without any, gcloud's own account.
func (s Setup) googleLogin() (googleLogin, error) {
	named := s.get("GOOGLE_APPLICATION_CREDENTIALS")
	path := cmp.Or(named, s.file("CLOUDSDK_CONFIG", ".config/gcloud", "application_default_credentials.json"))
	var file googleFile
	var tokens source[string]
	data, err := readText(path)
	switch absent := errors.Is(err, fs.ErrNotExist) && named == ""; {
	case absent && s.has("gcloud"):
		tokens, err = s.gcloud("gcloud auth login", "auth", "print-access-token"), nil
	case absent:
		return googleLogin{}, fault.New(fault.AuthMissing,
			"Vertex AI needs application default credentials or the program gcloud, and there is neither; %s",
			noMetadata).Then(googleSignIn)
	case err != nil:
	case json.Unmarshal(data, &file) != nil:
		err = errors.New("it is not a credentials file in JSON")
	default:
		tokens, err = s.googleSource(file)
	}
	if err != nil {
		return googleLogin{}, fault.New(fault.AuthMissing, "cannot use the Google credentials in %s: %v", path, err).
			Then("correct GOOGLE_APPLICATION_CREDENTIALS, or unset it and run: " + googleSignIn)
	}
	bearer, quota := withBearer(tokens), cmp.Or(s.get("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject)
	return googleLogin{project: file.Project, authorize: func(r *http.Request, body []byte) ([]string, error) {
		if quota != "" {
			r.Header.Set("X-Goog-User-Project", quota)
		}
		return bearer(r, body)
	}}, nil
}

func (s Setup) googleSource(file googleFile) (source[string], error) {
	address := cmp.Or(file.TokenURL, googleTokenURL)
	if err := netaddr.CheckSecureURL(address); err != nil {
		return nil, errors.New("token_uri: " + err.Error())
	}
	switch {
	case file.Type == "service_account" && file.Email != "" && strings.Contains(file.Key, "PRIVATE KEY"):
		config := jwt.Config{
			Email: file.Email, PrivateKey: []byte(file.Key), PrivateKeyID: file.KeyID,
			Scopes: []string{googleScope}, TokenURL: address,
		}
		return fromOAuth(s.env, "a new key for "+file.Email, config.TokenSource), nil
	case file.Type == "authorized_user" && file.RefreshToken != "":
		config := oauth2.Config{
			ClientID: file.ClientID, ClientSecret: file.ClientSecret,
			Endpoint: oauth2.Endpoint{TokenURL: address, AuthStyle: oauth2.AuthStyleInParams},
		}
		return fromOAuth(s.env, googleSignIn, func(ctx context.Context) oauth2.TokenSource {
			return config.TokenSource(ctx, &oauth2.Token{RefreshToken: file.RefreshToken})
		}), nil
	case file.Type == "impersonated_service_account" && s.has("gcloud"):
		return s.gcloud(googleSignIn, "auth", "application-default", "print-access-token"), nil
	}
	return nil, errors.New("landrail takes a complete file of the type service_account or authorized_user, " +
		"or impersonated_service_account if gcloud is installed; " + noMetadata)
}

func (s Setup) gcloud(login string, args ...string) source[string] {
	return tokenFrom(helper{
		name: "gcloud " + strings.Join(args, " "), args: append([]string{"gcloud"}, args...), login: login,
		env: s.env.With("CLOUDSDK_CORE_CHECK_GCE_METADATA=false", "CLOUDSDK_CORE_DISABLE_PROMPTS=1"),
	})
}
