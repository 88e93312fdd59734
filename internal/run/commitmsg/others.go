package commitmsg

// FromOthers is FromGoal for text that the person did not write, which may not speak for anyone or close an issue.
func FromOthers(text string) string { return FromGoal(proposal(FromGoal(text))) }
