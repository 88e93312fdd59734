package config

import "github.com/landrail/landrail/internal/base/lazyregexp"

// MaxReviewerRules bounds the calls that a repository's configuration can add to one round of review.
const MaxReviewerRules = 4

// A ReviewerRule adds a reviewer for some changes. With neither paths nor flags, it applies to every change.
type ReviewerRule struct {
	// Name is what reports call this reviewer, such as `security`.
	Name string `json:"name"`
	// Paths has patterns: the reviewer is called for a change to one of these paths.
	Paths []string `json:"paths,omitempty"`
	// Flags has codes from flags.md: the reviewer is called for a change that raises one of them.
	Flags []string `json:"flags,omitempty"`
	// Focus tells the reviewer what to look at most closely.
	Focus string `json:"focus,omitempty"`
	// Agent names one of your agents. It needs trust. Without it, one of your usual reviewers is called.
	Agent string `json:"agent,omitempty"`
}

var reviewerName = lazyregexp.New(`^[a-z][a-z0-9_-]{0,31}$`)

func reviewerRules(v value) ([]ReviewerRule, error) {
	named := map[string]bool{}
	return list(func(item value) (rule ReviewerRule, err error) {
		err = fields{
			"name":  into(&rule.Name, line),
			"paths": into(&rule.Paths, list(glob)),
			"flags": into(&rule.Flags, list(line)),
			"focus": into(&rule.Focus, argument),
			"agent": into(&rule.Agent, agentName),
		}.read(item)
		switch {
		case err != nil:
		case !reviewerName().MatchString(rule.Name):
			err = item.errorf("a reviewer needs a name of up to 32 lower-case letters and digits, such as security")
		case named[rule.Name]:
			err = item.errorf("another reviewer is also named %s", rule.Name)
		case len(named) == MaxReviewerRules:
			err = item.errorf("there can be at most %d such reviewers", MaxReviewerRules)
		}
		named[rule.Name] = true
		return rule, err
	})(v)
}
