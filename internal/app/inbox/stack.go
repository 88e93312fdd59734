package inbox

import (
	"cmp"
	"strings"

	"github.com/landrail/landrail/internal/report"
)

// addStack tells an item of the stack that its run's report shows, if any.
func (item *Item) addStack(r *report.Report) {
	if r.Stack == nil {
		return
	}
	for _, one := range r.Stack.Runs {
		if one.ID == item.Run {
			item.On = one.On
		}
	}
	item.Next = r.Next
	item.Message = strings.TrimSpace(cmp.Or(item.Message, r.Stack.Obstacle) + "\nstack: " + r.Stack.Line())
}
