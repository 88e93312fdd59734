package setup

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/landrail/landrail/internal/agent/plugin"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check/toolchain"
)

// folderVariables place landrail's files, so a host's server must agree with the terminal on them.
var folderVariables = []string{"LANDRAIL_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"}

// runVariables are those that a run reads to find its role, the keyring, the network and git's settings.
var runVariables = []string{
	"LANDRAIL_ROLE", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "SSH_AUTH_SOCK",
	"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_SYSTEM",
}

// PlanPlugin says what installing a host's plugin would write. The variables
// are to reach the server besides those that the agents' profiles need.
func (svc *Service) PlanPlugin(request plugin.Request, variables []string) (*plugin.Plan, error) {
	variableName := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	for _, name := range variables {
		if !variableName.MatchString(name) { // it may hold a secret, so it is not quoted
			return nil, fault.New(fault.Usage, "--env takes the name of a variable, and no value").
				Then("landrail plugin install %s --env NAME", request.Host)
		}
	}
	binary, err := svc.stableBinary()
	if err != nil {
		return nil, err
	}
	agents, _, err := svc.UserAgents()
	if err != nil {
		return nil, err
	}
	server := plugin.Server{
		Binary:    binary,
		Folders:   map[string]string{},
		Keys:      variables,
		Variables: slices.Concat(runVariables, toolchain.HostVariables()),
	}
	for _, name := range folderVariables {
		if dir := svc.Env().Get(name); filepath.IsAbs(dir) {
			server.Folders[name] = dir
		}
	}
	for _, profile := range agents.Profiles {
		server.Keys = slices.Concat(server.Keys, runner.Variables(profile))
	}
	return plugin.Install(svc.Env(), request, server)
}

// PlanPluginRemoval says what uninstalling a host's plugin would change.
func (svc *Service) PlanPluginRemoval(request plugin.Request) (*plugin.Plan, error) {
	return plugin.Uninstall(svc.Env(), request)
}

// stableBinary is this program's absolute path. A link to it on PATH is
// preferred, since a package manager keeps that across upgrades.
func (svc *Service) stableBinary() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if temporary, _ := regexp.MatchString(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)/[^/]+$`, self); temporary {
		return "", fault.New(fault.Usage, "this binary was made by `go run`, and Go will delete it: %s", self).
			Then("go install ./cmd/landrail")
	}
	if link, err := svc.Host("").LookPath("landrail"); err == nil && proc.Resolved(link) == proc.Resolved(self) {
		return link, nil
	}
	return self, nil
}
