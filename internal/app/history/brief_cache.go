package history

import (
	"encoding/json"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// briefsJSON gives the fields of the stored briefs their names.
type briefsJSON struct {
	Version int                  `json:"version"`
	Program string               `json:"program"`
	Head    journal.Link         `json:"head"`
	Runs    map[string]run.Brief `json:"briefs"`
}

var briefCache = cacheFormat[run.Brief]{
	file:    "briefs.json",
	version: 1,
	encode:  func(file stored[run.Brief]) ([]byte, error) { return json.Marshal(briefsJSON(file)) },
	decode: func(data []byte) (stored[run.Brief], error) {
		var file briefsJSON
		err := json.Unmarshal(data, &file)
		return stored[run.Brief](file), err
	},
}
