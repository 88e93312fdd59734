package git

import (
	"fmt"
	"slices"
	"strings"
)

// InertConfig is the text of a configuration file under which git starts no hook or monitor by itself.
func InertConfig() string {
	var text strings.Builder
	for _, pair := range slices.Concat(inert, eventsOff()) {
		key, value, _ := strings.Cut(pair, "=")
		dot := strings.LastIndexByte(key, '.')
		section, sub, nested := strings.Cut(key[:dot], ".")
		if nested {
			section += ` "` + sub + `"`
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = %s\n", section, key[dot+1:], value)
	}
	return text.String()
}
