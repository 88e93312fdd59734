package adapter

import (
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// Ollama is the provider of that name, and what opencode and pi are told to call any server of Chat Completions.
const Ollama = "ollama"

// localRoute leads to a server of the user's own. Nothing says who made its models.
func localRoute() route { return route{provider: Ollama, maker: agent.UnknownVendor} }

// NamesOllama reports whether a profile asks for Ollama, by its provider or by its model.
func NamesOllama(p config.Agent) bool {
	return p.Provider == Ollama || strings.HasPrefix(p.Model, Ollama+"/")
}

// describeLocal tells opencode which of its built-in libraries speaks to the server.
func (o opencode) describeLocal(provider *opencodeProvider) {
	if o.provider == Ollama {
		provider.Library = "@ai-sdk/openai-compatible"
	}
}

// piLocal is what pi must be told of a provider that it does not know.
type piLocal struct {
	API    string    `json:"api,omitempty"`
	Key    string    `json:"apiKey,omitempty"`
	Models []piModel `json:"models,omitempty"`
}

type piModel struct {
	ID string `json:"id"`
}

func (p pi) describeLocal(r Request) piLocal {
	if p.provider != Ollama {
		return piLocal{}
	}
	return piLocal{API: "openai-completions", Key: r.Key, Models: []piModel{{ID: p.modelName(r)}}}
}
