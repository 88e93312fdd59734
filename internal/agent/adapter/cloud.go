package adapter

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// The values of a profile's Provider that are clouds.
const (
	bedrock = "bedrock"
	vertex  = "vertex"
	azure   = "azure"
)

// placeholderHeader carries the placeholder where a CLI has no key to send.
const placeholderHeader = "X-Landrail-Key"

// CloudKeyHeader is where the CLI of a profile on a cloud presents the broker's placeholder.
func CloudKeyHeader(p config.Agent) string {
	switch p.Adapter {
	case "claude":
		return placeholderHeader
	case "gemini":
		return "X-Goog-Api-Key"
	}
	return "Authorization"
}

// claudeOnCloud returns env, changed so that Claude Code speaks the protocol of
// the request's cloud, if it has one, and looks for no credential of its own.
func claudeOnCloud(r Request, env proc.Env) []string {
	var own []string
	switch r.Profile.Provider {
	case bedrock:
		own = []string{
			"CLAUDE_CODE_USE_BEDROCK=1", "ANTHROPIC_BEDROCK_BASE_URL=" + r.BaseURL,
			"AWS_BEARER_TOKEN_BEDROCK=" + r.Key, "AWS_EC2_METADATA_DISABLED=true",
		}
	case vertex:
		own = []string{
			"CLAUDE_CODE_USE_VERTEX=1", "ANTHROPIC_VERTEX_BASE_URL=" + r.BaseURL,
			"CLAUDE_CODE_SKIP_VERTEX_AUTH=1", "METADATA_SERVER_DETECTION=none",
		}
	case azure:
		own = []string{
			"CLAUDE_CODE_USE_FOUNDRY=1",
			"ANTHROPIC_FOUNDRY_BASE_URL=" + r.BaseURL,
			"ANTHROPIC_FOUNDRY_API_KEY=" + r.Key,
		}
	default:
		return env
	}
	own = append(own, "ANTHROPIC_CUSTOM_HEADERS="+placeholderHeader+": "+r.Key)
	return env.Without("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY").With(slices.Concat(r.CloudEnv, own)...)
}

// geminiOnCloud returns launch, changed to use Vertex AI if the request does.
func geminiOnCloud(r Request, launch Launch) Launch {
	if r.Profile.Provider != vertex {
		return launch
	}
	const settings = ".gemini/settings.json"
	launch.Files[settings] = []byte(
		strings.Replace(string(launch.Files[settings]), `"gemini-api-key"`, `"vertex-ai"`, 1),
	)
	launch.Env = proc.Env(launch.Env).Without("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY").
		With("GOOGLE_VERTEX_BASE_URL="+r.BaseURL, "GOOGLE_API_KEY="+r.Key, "METADATA_SERVER_DETECTION=none")
	return launch
}

// codexProviderName is the name by which Codex knows to adapt its requests to Azure.
func codexProviderName(r Request) string {
	if r.Profile.Provider == azure {
		return "Azure"
	}
	return "landrail"
}
