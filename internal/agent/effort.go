package agent

import "cmp"

// Effort is how much a call is worth spending on.
type Effort string

// The levels of effort.
const (
	Low    Effort = "low"
	Medium Effort = "medium"
	High   Effort = "high"
)

// ModelFor is the model that p uses at that effort; "" is the CLI's own choice.
func (p Profile) ModelFor(effort Effort) string {
	models := map[Effort]string{Low: p.Models.Low, Medium: p.Models.Medium, High: p.Models.High}
	return cmp.Or(models[effort], p.Model, p.Inherited.Model)
}
