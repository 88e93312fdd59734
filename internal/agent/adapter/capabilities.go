package adapter

// Capabilities says what a CLI can do. Usage, Bridge and Images have no default:
// every adapter must state them, and For refuses one that does not.
type Capabilities struct {
	// Usage is how much the CLI prints of what a call used.
	Usage Accounting
	// Bridge says whether Prepare tells the CLI of a Request's Bridge, which serves landrail's tools.
	Bridge Support
	// Images says whether Prepare gives a Request's Images to the model.
	Images Support

	// toolbox is nil for a CLI that cannot be limited to a list of its own tools.
	toolbox *toolbox
	// keepsSpace means that the program does not trim the white space around a prompt.
	keepsSpace bool
	// expandsMentions means that the CLI always takes @name in a prompt for a file to attach.
	expandsMentions bool
}

// Support says whether a CLI has a feature. Its zero value is not valid.
type Support int

// The values of Support.
const (
	Unsupported Support = iota + 1
	Supported
)

// Accounting is the part of a call's usage that a CLI prints. Its zero value is not valid.
type Accounting int

const (
	// NoUsage leaves the cost unknown, whatever the prices.
	NoUsage Accounting = iota + 1
	// Tokens give a cost if the profile has prices.
	Tokens
	// TokensAndCost needs no prices.
	TokensAndCost
)

// complete reports whether every capability without a default is stated.
func (c Capabilities) complete() bool { return c.Usage != 0 && c.Bridge != 0 && c.Images != 0 }
