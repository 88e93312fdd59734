package forge

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestATokenStaysWithItsForge(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.Header.Get("Authorization")+r.Header.Get("Private-Token") != "" {
			t.Errorf("another server got %s with %v", r.Method, r.Header)
		}
	}))
	defer other.Close()
	own := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer own.Close()
	for call, works := range map[[2]string]bool{
		{http.MethodGet, own.URL}: true, {http.MethodPost, own.URL}: false, {http.MethodGet, other.URL}: false,
	} {
		request, _ := http.NewRequestWithContext(t.Context(), call[0], call[1], nil)
		request.Header = http.Header{"Authorization": {"token x"}, "Private-Token": {"x"}}
		response, err := NewHTTPClient(own.URL).Do(request)
		if err == nil {
			response.Body.Close()
		}
		if (err == nil) != works {
			t.Errorf("%v: %v", call, err)
		}
	}
}
