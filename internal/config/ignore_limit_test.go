package config

import (
	"os"
	"strings"
	"testing"
)

func TestIgnoreRulesAreLimited(t *testing.T) {
	load := func(text string) error {
		checkout, err := os.OpenRoot(folderWith(t, landrailIgnore, text))
		if err != nil {
			t.Fatal(err)
		}
		defer checkout.Close()
		_, err = Paths{}.loadIgnoreRules(checkout, nil)
		return err
	}
	if err := load(strings.Repeat("a\n", maxIgnoreRules+1)); err == nil || !strings.Contains(err.Error(), ":10001:") {
		t.Errorf("one rule too many gave %v", err)
	}
	if err := load(strings.Repeat("a\n", maxIgnoreRules)); err != nil {
		t.Errorf("the most rules gave %v", err)
	}
}
