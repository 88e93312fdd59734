package cloud

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

var (
	projectID = lazyregexp.New(`^[a-z0-9][a-z0-9.:-]*$`)
	// geminiPaths have no project: with a placeholder for a key, Gemini CLI leaves it out.
	geminiPaths = lazyregexp.New(
		`^/v1(beta1)?/publishers/google/models/[\w.@-]+:(generateContent|streamGenerateContent|countTokens)$`,
	)
)

// Vertex is Google Cloud's service for Claude Code and Gemini CLI.
var Vertex = Service{
	CLIs:    []string{"claude", "gemini"},
	Secrets: []string{"GOOGLE_API_KEY", "CLOUDSDK_AUTH_ACCESS_TOKEN"},
	settings: []string{
		"CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_SKIP_VERTEX_AUTH", "ANTHROPIC_VERTEX_BASE_URL",
		"ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_VERTEX_BASE_URL",
		"GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID", "GCLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION",
		"GOOGLE_CLOUD_QUOTA_PROJECT", "GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG",
	},
	Selected: func(s Setup) bool {
		if s.cli == "claude" {
			return s.on("CLAUDE_CODE_USE_VERTEX")
		}
		return s.geminiAuth == "vertex-ai" || s.geminiAuth == "" && s.on("GOOGLE_GENAI_USE_VERTEXAI")
	},
	Find: func(s Setup) (*Account, error) {
		if s.cli == "claude" {
			return findClaudeOnVertex(s)
		}
		return findGeminiOnVertex(s)
	},
}

func vertexHost(location string) string {
	switch location {
	case "global":
		return "aiplatform.googleapis.com"
	case "us", "eu":
		return "aiplatform." + location + ".rep.googleapis.com"
	}
	return location + "-aiplatform.googleapis.com"
}

func checkProject(variable, project string) error {
	if projectID().MatchString(project) {
		return nil
	}
	return fault.New(fault.InvalidConfig, "Vertex AI needs the id of a project in %s, which is %.60q", variable, project).
		Then("export %s=<your project's id>", variable)
}

func findClaudeOnVertex(s Setup) (*Account, error) {
	login := googleLogin{authorize: inHeader("Authorization", "Bearer ", cmp.Or(s.Key, s.get("ANTHROPIC_AUTH_TOKEN")))}
	if s.Key == "" && !s.on("CLAUDE_CODE_SKIP_VERTEX_AUTH") {
		var err error
		if login, err = s.googleLogin(); err != nil {
			return nil, err
		}
	}
	project := cmp.Or(s.get("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT"), login.project)
	if err := checkProject("ANTHROPIC_VERTEX_PROJECT_ID", project); err != nil {
		return nil, err
	}
	region := cmp.Or(s.get("CLOUD_ML_REGION"), "us-east5")
	// Each model may have a region of its own.
	env, locations := []string{"CLOUD_ML_REGION=" + region}, []string{}
	for _, pair := range s.env {
		if strings.HasPrefix(pair, "VERTEX_REGION_CLAUDE_") && !strings.HasSuffix(pair, "=") {
			env = append(env, pair)
		}
	}
	for _, pair := range env {
		variable, location, _ := strings.Cut(pair, "=")
		if err := checkLabel(variable, location); err != nil {
			return nil, err
		}
		locations = append(locations, location)
	}
	gateway := cmp.Or(s.BaseURL, s.get("ANTHROPIC_VERTEX_BASE_URL"))
	account := s.claudeAccount(
		cmp.Or(gateway, "https://"+vertexHost(region)+"/v1"),
		append(env, "ANTHROPIC_VERTEX_PROJECT_ID="+project)...)
	account.paths = regexp.MustCompile("^/projects/" + regexp.QuoteMeta(project) +
		"/locations/(" + strings.Join(locations, "|") + ")" +
		`/publishers/anthropic/models/[\w.@-]+:(rawPredict|streamRawPredict)$`)
	account.authorize = func(r *http.Request, body []byte) ([]string, error) {
		named := func(location string) bool { return strings.Contains(r.URL.Path, "/locations/"+location+"/") }
		if i := slices.IndexFunc(locations, named); gateway == "" && i >= 0 {
			r.URL.Host = vertexHost(locations[i])
		}
		return login.authorize(r, body)
	}
	return account, s.checkBeside("ANTHROPIC_VERTEX_BASE_URL", account.Endpoint)
}

func findGeminiOnVertex(s Setup) (*Account, error) {
	location := cmp.Or(s.get("GOOGLE_CLOUD_LOCATION"), "global")
	if err := checkLabel("GOOGLE_CLOUD_LOCATION", location); err != nil {
		return nil, err
	}
	var authorize egress.Authorizer
	if key := cmp.Or(s.Key, s.get("GOOGLE_API_KEY")); key != "" { // which belongs to a project
		authorize = inHeader("X-Goog-Api-Key", "", key)
	} else {
		var err error
		if authorize, err = s.inProject(location); err != nil {
			return nil, err
		}
	}
	endpoint := cmp.Or(s.BaseURL, s.get("GOOGLE_VERTEX_BASE_URL"), "https://"+vertexHost(location))
	return &Account{
		Endpoint: strings.TrimRight(endpoint, "/"), paths: geminiPaths(), parameters: []string{"alt"},
		authorize: func(r *http.Request, body []byte) ([]string, error) {
			if err := checkSelfContained(body); err != nil {
				return nil, err
			}
			return authorize(r, body)
		},
	}, s.checkBeside("GOOGLE_VERTEX_BASE_URL", endpoint)
}

// inProject authorizes with the user's login, and puts their project and location in the path.
func (s Setup) inProject(location string) (egress.Authorizer, error) {
	login, err := s.googleLogin()
	if err != nil {
		return nil, err
	}
	project := cmp.Or(s.get("GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID"), login.project)
	return func(r *http.Request, body []byte) ([]string, error) {
		const models = "/publishers/google/models/"
		r.URL.Path = strings.Replace(r.URL.Path, models, "/projects/"+project+"/locations/"+location+models, 1)
		r.URL.RawPath = ""
		return login.authorize(r, body)
	}, checkProject("GOOGLE_CLOUD_PROJECT", project)
}
