package config

// A Switch turns something on or off. An empty one is on.
type Switch = string

// The values of a Switch.
const (
	SwitchOn  Switch = "on"
	SwitchOff Switch = "off"
)
