package config

import (
	"os"
	"path/filepath"
	"strings"
)

const (
	stringbeanIgnore = ".stringbeanignore"
	stringbeanFolder = ".stringbean"
	stringbeanConfig = stringbeanFolder + "/config.yaml"

	// maxCrossingStars bounds how many rules one of stringbean's becomes. The number doubles with each star.
	maxCrossingStars = 6
)

// stringbeanRules returns what stringbean would exclude in the checkout, in gitignore syntax.
func (p Paths) stringbeanRules(checkout *os.Root) (rules []ignoreRule, err error) {
	listed, err := readIgnoreFile(checkout, stringbeanIgnore)
	if err != nil {
		return nil, err
	}
	configured, err := p.stringbeanExcludedPaths(checkout)
	if err != nil {
		return nil, err
	}
	for _, rule := range append(listed, configured...) {
		for _, text := range fromStringbean(rule.text) {
			rule.text = text
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

// readStringbean reads the configuration that stringbean would use:
// the nearest at or above the checkout, or else the home folder's.
func (p Paths) readStringbean(checkout *os.Root) (file, text string, found bool, err error) {
	file = filepath.Join(checkout.Name(), stringbeanConfig)
	text, found, err = readText(checkout.OpenFile, stringbeanConfig, file)
	var others []string
	for dir := checkout.Name(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		others = append(others, filepath.Dir(dir))
	}
	for _, dir := range append(others, p.Home) {
		if found || err != nil {
			break
		}
		file = filepath.Join(dir, stringbeanConfig)
		if dir != "" && isFile(file) {
			text, found, err = readText(os.OpenFile, file, file)
		}
	}
	return file, text, found, err
}

func (p Paths) stringbeanExcludedPaths(checkout *os.Root) (rules []ignoreRule, err error) {
	file, text, found, err := p.readStringbean(checkout)
	if err != nil || !found {
		return nil, err
	}
	rule := func(v value) (ignoreRule, error) {
		text, err := line(v)
		return ignoreRule{text: text, file: v.file, line: v.Line, key: v.key}, err
	}
	err = decode(file, text, onlyKey("repository", onlyKey("excluded_paths", into(&rules, list(rule)))))
	return rules, err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// onlyKey reads one key of a mapping that another program owns, and passes over the rest.
func onlyKey(name string, read reader) reader {
	return func(v value) error {
		return v.each(func(key, item value) error {
			if key.Value != name {
				return nil
			}
			return read(item)
		})
	}
}

// fromStringbean returns gitignore rules that hide at least what one of
// stringbean's does. It trims white space, takes ./ for the root, and lets a
// star cross folders in a pattern that has a slash.
func fromStringbean(rule string) []string {
	rule = strings.TrimSpace(rule)
	switch {
	case strings.HasPrefix(rule, "#"):
		return nil
	case strings.HasPrefix(rule, "!./"):
		return []string{"!" + rule[len("!."):]}
	case strings.HasPrefix(rule, "./"):
		rule = rule[len("."):]
	}
	if strings.HasPrefix(rule, "!") || !strings.Contains(strings.Trim(rule, "/"), "/") || len(rule) > maxGlobLength {
		return []string{rule}
	}
	rules := []string{""}
	for i := 0; i < len(rule); {
		rest := strings.TrimLeft(rule[i:], "*")
		stars := len(rule) - i - len(rest)
		spellings := []string{rule[i : i+max(stars, 1)]}
		wholePart := (i == 0 || rule[i-1] == '/') && (rest == "" || rest[0] == '/')
		if stars > 0 && (stars == 1 || !wholePart) {
			spellings = []string{"*"}
			// A star at the end already covers everything below.
			if strings.Trim(rest, "/") != "" && len(rules) < 1<<maxCrossingStars {
				spellings = append(spellings, "*/**/*")
			}
		}
		var longer []string
		for _, spelling := range spellings {
			for _, start := range rules {
				longer = append(longer, start+spelling)
			}
		}
		rules, i = longer, i+max(stars, 1)
	}
	return rules
}
