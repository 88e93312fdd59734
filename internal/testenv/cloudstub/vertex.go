package cloudstub

import (
	"errors"
	"net/http"
	"strings"
)

// Vertex admits requests with an Issuer's token to the models of one project and location.
func Vertex(project, location string, model http.Handler) *Front {
	return &Front{
		refusal: http.StatusUnauthorized,
		serve: func(w http.ResponseWriter, r *http.Request, body []byte) error {
			if !hasToken(r) || r.Header.Get("X-Goog-Api-Key") != "" {
				return errors.New("request had invalid authentication credentials")
			}
			version, rest, _ := strings.Cut(r.URL.Path, "/projects/"+project+"/locations/"+location+"/publishers/")
			publisher, rest, _ := strings.Cut(rest, "/models/")
			name, verb, _ := strings.Cut(rest, ":")
			switch {
			case r.Method != http.MethodPost || version != "/v1" && version != "/v1beta1":
			case publisher == "google":
				model.ServeHTTP(w, passed(r, r.URL.Path, body))
				return nil
			case publisher == "anthropic" && (verb == "rawPredict" || verb == "streamRawPredict"):
				if body, ok := messagesBody(body, "vertex-2023-10-16", name, verb == "streamRawPredict"); ok {
					model.ServeHTTP(w, passed(r, "/v1/messages", body))
					return nil
				}
			}
			return errors.New("not a request to a model of this project")
		},
	}
}
