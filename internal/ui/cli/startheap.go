package cli

import _ "github.com/landrail/landrail/internal/base/startheap" // most commands then end before any collection
