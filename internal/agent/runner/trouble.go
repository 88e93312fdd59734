package runner

import (
	"fmt"
	"net/http"
)

// troubled shows why a call stands still, since some CLIs retry in silence.
func (o *output) troubled(status int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.activity(fmt.Sprintf("waiting for the model's server: HTTP %d %s", status, http.StatusText(status)))
	}
}
