package egress

import "net/http"

// A troubleWatcher reports an answer that a client is likely to wait out.
type troubleWatcher struct {
	http.ResponseWriter
	troubled func(status int)
}

func (b *broker) watchForTrouble(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
	if b.Troubled == nil || r.Method != http.MethodPost {
		return w
	}
	return troubleWatcher{ResponseWriter: w, troubled: b.Troubled}
}

func (w troubleWatcher) WriteHeader(status int) {
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		w.troubled(status)
	}
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an http.ResponseController flush the answer.
func (w troubleWatcher) Unwrap() http.ResponseWriter { return w.ResponseWriter }
