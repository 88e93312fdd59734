package cloudstub

import (
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// The identities that an Issuer knows, and how each of its tokens begins.
const (
	ServiceAccount = "agent@my-project.iam.gserviceaccount.com"
	Tenant         = "my-tenant"
	ClientID       = "my-client"
	ClientSecret   = "fake-client-secret-0123"
	RefreshToken   = "fake-refresh-token-0123"
	TokenPrefix    = "issued-token-"
)

// An Issuer plays Google's token endpoint at /token, and Entra's below the tenant. Its tokens last a minute.
type Issuer struct {
	// Key is that of the ServiceAccount.
	Key    *rsa.PublicKey
	issued atomic.Int32
}

func (i *Issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client := r.PostFormValue("client_id") == ClientID && r.PostFormValue("client_secret") == ClientSecret
	valid := false
	switch r.URL.Path + " " + r.PostFormValue("grant_type") {
	case "/token urn:ietf:params:oauth:grant-type:jwt-bearer":
		valid = i.signed(r.PostFormValue("assertion"), "http://"+r.Host+"/token")
	case "/token refresh_token":
		valid = client && r.PostFormValue("refresh_token") == RefreshToken
	case "/" + Tenant + "/oauth2/v2.0/token client_credentials":
		valid = client && r.PostFormValue("scope") == "https://cognitiveservices.azure.com/.default"
	}
	w.Header().Set("Content-Type", "application/json")
	if !valid {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error":"invalid_grant"}`)
		return
	}
	fmt.Fprintf(w, `{"access_token":"%s%d","token_type":"Bearer","expires_in":60}`, TokenPrefix, i.issued.Add(1))
}

// signed checks a service account's assertion: RS256, and the claims that Google requires.
func (i *Issuer) signed(assertion, audience string) bool {
	parts := strings.Split(assertion, ".")
	if len(parts) != 3 {
		return false
	}
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	var claims struct {
		Iss, Scope, Aud string
		Iat, Exp        int64
	}
	now := time.Now().Unix()
	return rsa.VerifyPKCS1v15(i.Key, crypto.SHA256, digest[:], signature) == nil &&
		json.Unmarshal(payload, &claims) == nil && claims.Iss == ServiceAccount && claims.Aud == audience &&
		claims.Scope == "https://www.googleapis.com/auth/cloud-platform" &&
		claims.Iat <= now && now < claims.Exp && claims.Exp-claims.Iat <= 3600
}

func hasToken(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("Authorization"), "Bearer "+TokenPrefix)
}
