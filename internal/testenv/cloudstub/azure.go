package cloudstub

import (
	"errors"
	"net/http"
)

// Azure plays one resource, with Azure OpenAI and Foundry's Claude. It admits its key, or an Issuer's token.
func Azure(key string, model http.Handler) *Front {
	return &Front{
		refusal: http.StatusUnauthorized,
		serve: func(w http.ResponseWriter, r *http.Request, body []byte) error {
			given := r.Header.Get("Api-Key")
			switch {
			case r.URL.Path == "/openai/v1/responses":
			case r.URL.Path == "/openai/responses" && r.URL.Query().Get("api-version") != "":
			case r.URL.Path == "/anthropic/v1/messages" && r.Header.Get("Anthropic-Version") != "":
				given += r.Header.Get("X-Api-Key")
			default:
				return errors.New("resource not found")
			}
			if byKey := given == key && r.Header.Get("Authorization") == ""; !byKey && (given != "" || !hasToken(r)) {
				return errors.New("access denied due to invalid subscription key or token")
			}
			model.ServeHTTP(w, passed(r, r.URL.Path, body))
			return nil
		},
	}
}
