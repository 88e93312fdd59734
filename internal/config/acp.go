package config

// ACP tells an agent of the acp adapter how to reach its model.
type ACP struct {
	// API is the one that the agent speaks: `anthropic`, `google` or `openai`. Without it, the agent brings its
	// own credentials.
	API string `json:"api,omitempty"`
	// Set gives variables their values, which may hold `{base_url}`, `{key}` and `{model}`.
	Set map[string]string `json:"set,omitempty"`
}

func acp(v value) (*ACP, error) {
	var settings ACP
	err := fields{
		"api": into(&settings.API, oneOf("anthropic", "google", "openai")),
		"set": into(&settings.Set, assignments),
	}.read(v)
	return &settings, err
}

func assignments(v value) (map[string]string, error) {
	values := map[string]string{}
	err := v.each(func(key, item value) error {
		name, err := variable(key)
		if err == nil {
			values[name], err = argument(item)
		}
		return err
	})
	return values, err
}
