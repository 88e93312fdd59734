package plugin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
)

const receiptVersion = 1

// A receipt lies beside the skill. It tells what landrail wrote from what the user did.
type receipt struct {
	Version  int    `json:"version"`
	Settings string `json:"settings,omitempty"`
	// Entry and Files hold the digests of what was written.
	Entry string            `json:"entry,omitempty"`
	Files map[string]string `json:"files"`
	// Created and CreatedSection are what did not exist before, and may go once empty.
	Created        []string `json:"created,omitempty"`
	CreatedSection bool     `json:"created_section,omitempty"`
}

func (h host) readReceipt() (file, receipt, error) {
	r := receipt{Version: receiptVersion, Files: map[string]string{}}
	f, err := readFile(filepath.Join(h.skillDir(), "receipt.json"))
	if err != nil || !f.exists {
		return f, r, err
	}
	if err := json.Unmarshal(f.data, &r); err != nil || r.Files == nil {
		return f, r, fault.New(fault.InvalidConfig, "%s is damaged", f.path).
			Then("delete it, then: landrail plugin install %s --force", h.name)
	}
	if r.Version > receiptVersion {
		return f, r, fault.New(fault.FormatTooNew, "a newer landrail installed the plugin for %s", h.name).
			Then("upgrade landrail")
	}
	return f, r, nil
}

// digest of an entry does not change when a host reformats its file.
func digest(content any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", content)))
}
