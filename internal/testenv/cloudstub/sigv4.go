package cloudstub

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// AWSKeys are the keys of one identity, and the region in which they are checked.
type AWSKeys struct {
	ID, Secret, Region string
	// Session, if set, is how each request's session token must begin.
	Session string
}

// Verify checks a request's Signature Version 4.
func (k AWSKeys) Verify(r *http.Request, body []byte, service string, now time.Time) error {
	stamp := r.Header.Get("X-Amz-Date")
	if at, err := time.Parse("20060102T150405Z", stamp); err != nil || now.Sub(at).Abs() > 5*time.Minute {
		return errors.New("the signature is missing or has expired")
	}
	if !strings.HasPrefix(r.Header.Get("X-Amz-Security-Token"), k.Session) {
		return errors.New("the security token included in the request is invalid")
	}
	authorization := strings.ReplaceAll(r.Header.Get("Authorization"), ", ", ",")
	_, list, _ := strings.Cut(authorization, "SignedHeaders=")
	list, _, _ = strings.Cut(list, ",")
	signed := strings.Split(list, ";")
	for name := range r.Header {
		if name = strings.ToLower(name); strings.HasPrefix(name, "x-amz-") && !slices.Contains(signed, name) {
			return errors.New("the header " + name + " is not signed")
		}
	}
	if !slices.Contains(signed, "host") || !slices.IsSorted(signed) {
		return errors.New("the signed headers must be sorted, and include the host")
	}
	scope := []string{stamp[:8], k.Region, service, "aws4_request"}
	key := []byte("AWS4" + k.Secret)
	for _, part := range scope {
		key = keyedHash(key, part)
	}
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x",
		stamp, strings.Join(scope, "/"), sha256.Sum256(canonicalRequest(r, signed, body)))
	if authorization != fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/%s,SignedHeaders=%s,Signature=%x",
		k.ID, strings.Join(scope, "/"), list, keyedHash(key, toSign)) {
		return errors.New("the request signature we calculated does not match the signature you provided")
	}
	return nil
}

func canonicalRequest(r *http.Request, signed []string, body []byte) []byte {
	// Every service but S3 escapes the path, as it was sent, a second time.
	segments := strings.Split(r.URL.EscapedPath(), "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	query := strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")
	text := fmt.Appendf(nil, "%s\n%s\n%s\n", r.Method, strings.Join(segments, "/"), query)
	for _, name := range signed {
		value := strings.Join(r.Header.Values(name), ",")
		if name == "host" {
			value = r.Host
		}
		text = fmt.Appendf(text, "%s:%s\n", name, strings.Join(strings.Fields(value), " "))
	}
	return fmt.Appendf(text, "\n%s\n%x", strings.Join(signed, ";"), sha256.Sum256(body))
}

func keyedHash(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
