package cloudstub

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// The request and its signature are the case get-vanilla of AWS's published test suite.
func TestVerifyAgreesWithAWSsExample(t *testing.T) {
	keys := AWSKeys{ID: "AKIDEXAMPLE", Secret: "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY", Region: "us-east-1"}
	r := httptest.NewRequest(http.MethodGet, "http://example.amazonaws.com/", nil)
	r.Header.Set("X-Amz-Date", "20150830T123600Z")
	r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, "+
		"SignedHeaders=host;x-amz-date, Signature=5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31")
	now := time.Date(2015, 8, 30, 12, 36, 0, 0, time.UTC)
	if err := keys.Verify(r, nil, "service", now); err != nil {
		t.Error(err)
	}
	if keys.Verify(r, []byte("changed"), "service", now) == nil {
		t.Error("a changed body passed")
	}
}
