package toolchain

import "slices"

// HostVariables names the user's variables that decide how a toolchain behaves in a run.
func HostVariables() []string {
	return slices.Concat(goVariables, plainVariables, homeVariables, caVariables, bundlerVariables, []string{
		"BUNDLE_USER_CONFIG",
		"CARGO_HOME",
		"COREPACK_HOME",
		"DENO_DIR",
		"GOENV",
		"GOMODCACHE",
		"GOPATH",
		"GRADLE_USER_HOME",
		"XDG_DATA_HOME",
		"NPM_CONFIG_REGISTRY",
		"NUGET_PACKAGES",
		"npm_config_registry",
		"PIP_CONFIG_FILE",
		"PIP_EXTRA_INDEX_URL",
		"PIP_FIND_LINKS",
		"PIP_INDEX_URL",
		"POETRY_CACHE_DIR",
		"POETRY_VIRTUALENVS_PATH",
		"WORKON_HOME",
	})
}
