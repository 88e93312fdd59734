package agent

// Inherited says what an agent gets of the user's own set-up for its CLI.
type Inherited struct {
	// Model is the model that the user chose in the CLI, if the profile names none.
	Model string `json:"model,omitempty"`
	// Instructions is the number of files of instructions, with their imports and rules.
	Instructions int `json:"instructions,omitempty"`
	// Skills is the number of skills.
	Skills int `json:"skills,omitempty"`
	// Subagents is the number of subagents.
	Subagents int `json:"subagents,omitempty"`
	// LeftOut names what the CLI would load by itself and does not get, each with its reason.
	LeftOut []string `json:"left_out,omitempty"`
	// Cycle describes the first import cycle in the instructions. No run starts with one, so it is never stored.
	Cycle string `json:"-"`
}
