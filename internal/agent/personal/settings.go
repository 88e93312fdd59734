package personal

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/bounded"
)

// settings is what we take from a CLI's settings file. The file itself is never copied.
type settings struct {
	choice Choice
	hooks  bool
	// instructions, if set, are read in place of the layout's, all of them.
	instructions []string
	// disabledSkills holds names and absolute paths.
	disabledSkills []string
	plugins        []string
}

// A Choice is the model that the user chose in a CLI.
type Choice struct {
	Model string
	// Provider is the CLI's name for who serves it, if that is not the CLI's vendor.
	Provider string
}

// Choice reads the user's model. Its Model is "" if they chose none.
func (s Source) Choice() Choice {
	layout, known := layoutOf(s.Host, s.CLI)
	if !known {
		return Choice{}
	}
	choice := (&copier{Source: s, layout: layout}).readSettings().choice
	if choice.Model == "default" || strings.HasPrefix(choice.Model, "-") ||
		strings.ContainsFunc(choice.Model, unicode.IsControl) {
		return Choice{}
	}
	return choice
}

func (c *copier) readSettings() settings {
	var s settings
	switch c.CLI {
	case "claude":
		s.choice.Model = c.Host.Get("ANTHROPIC_MODEL")
	case "gemini":
		s.choice.Model = c.Host.Get("GEMINI_MODEL")
	}
	for _, path := range c.layout.settings {
		data, _, err := readFile(path)
		if data = bytes.TrimPrefix(data, byteOrderMark); len(bytes.TrimSpace(data)) > 0 {
			if c.CLI == "codex" {
				err = s.takeCodex(data)
			} else {
				err = c.takeJSON(&s, data)
			}
		}
		if err != nil && !errors.Is(err, errMissing) {
			c.leaveOut(path, errUnreadable)
		}
	}
	return s
}

func (c *copier) takeJSON(s *settings, data []byte) error {
	data, err := bounded.StandardizeJSONC(data)
	if err != nil {
		return err
	}
	file := gjson.ParseBytes(data)
	s.hooks = s.hooks || len(file.Get("hooks").Map()) > 0
	switch c.CLI {
	case "claude":
		s.choice.Model = cmp.Or(file.Get("env.ANTHROPIC_MODEL").Str, s.choice.Model, file.Get("model").Str)
		plugins := file.Get("enabledPlugins").Map()
		for _, name := range slices.Sorted(maps.Keys(plugins)) {
			if plugins[name].Bool() {
				s.plugins = append(s.plugins, name)
			}
		}
	case "gemini":
		s.choice.Model = cmp.Or(s.choice.Model, file.Get("model.name").Str, file.Get("model").Str)
		for _, name := range file.Get("skills.disabled").Array() {
			s.disabledSkills = append(s.disabledSkills, name.Str)
		}
		for _, name := range file.Get("context.fileName").Array() {
			s.instructions = append(s.instructions, filepath.Join(c.layout.dir, name.Str))
		}
		if usual := c.layout.instructions[0]; s.instructions != nil && !slices.Contains(s.instructions, usual) {
			s.instructions = append(s.instructions, usual)
		}
	case "opencode":
		s.choice.Model = cmp.Or(file.Get("model").Str, s.choice.Model)
	case "pi":
		if provider, model := file.Get(
			"defaultProvider",
		).Str, file.Get(
			"defaultModel",
		).Str; provider != "" &&
			model != "" {
			s.choice.Model = provider + "/" + model
		}
	}
	return nil
}

type codexChoice struct {
	Model    string `toml:"model"`
	Provider string `toml:"model_provider"`
}

func (s *settings) takeCodex(data []byte) error {
	var file struct {
		codexChoice
		Profile  string                 `toml:"profile"`
		Profiles map[string]codexChoice `toml:"profiles"`
		Hooks    *struct{}              `toml:"hooks"`
		Skills   struct {
			Config []struct {
				Name    string `toml:"name"`
				Path    string `toml:"path"`
				Enabled *bool  `toml:"enabled"`
			} `toml:"config"`
		} `toml:"skills"`
	}
	if err := bounded.UnmarshalTOML(data, &file); err != nil {
		return err
	}
	profile := file.Profiles[file.Profile]
	s.choice, s.hooks = Choice{Model: cmp.Or(profile.Model, file.Model)}, file.Hooks != nil
	if provider := cmp.Or(profile.Provider, file.Provider); provider != "openai" {
		s.choice.Provider = provider
	}
	for _, skill := range file.Skills.Config {
		if skill.Enabled != nil && !*skill.Enabled {
			s.disabledSkills = append(s.disabledSkills, cmp.Or(skill.Path, skill.Name))
		}
	}
	return nil
}

// pluginFolders lists the folder of that name in each Claude Code plugin that the user has enabled for themselves.
func (c *copier) pluginFolders(name string) (folders []string) {
	if len(c.settings.plugins) == 0 {
		return nil
	}
	data, _, _ := readFile(filepath.Join(c.layout.dir, "plugins", "installed_plugins.json")) // none is installed
	installed := gjson.GetBytes(data, "plugins").Map()
	for _, plugin := range c.settings.plugins {
		for _, one := range installed[plugin].Array() {
			if dir := one.Get(
				"installPath",
			).Str; filepath.IsAbs(dir) &&
				cmp.Or(one.Get("scope").Str, "user") == "user" {
				folders = append(folders, filepath.Join(dir, name))
			}
		}
	}
	return folders
}
