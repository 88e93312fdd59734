package config

import (
	"fmt"
	"strings"
)

// Widenings says, in a sentence each, what trusting this configuration would
// expose. One with none needs no trust.
func (r Repo) Widenings() (sentences []string) {
	say := func(format string, items []string) {
		if len(items) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, strings.Join(items, ", ")))
		}
	}
	say("Checks, which run the agent's code, can read the excluded or ignored files that match %s.", r.ChecksRead)
	say("Set-up commands can reach, and send data to, %s.", r.Network.Setup)
	say("The implementer can reach, and send data to, %s.", r.Network.Implementer)
	say("Checks can reach, and send data to, %s.", r.Network.Checks)
	say("Checks can connect to these services as this machine does: %s.", r.Services)
	say("Checks get the values of your variables %s.", r.Env)
	say("Sandboxed commands can read %s on this machine.", r.Read)
	for _, c := range r.Checks {
		sayOfCheck := func(can string, items []string) {
			if len(items) > 0 {
				sentence := fmt.Sprintf("The check %.60q %s %s.", c.Run, can, strings.Join(items, ", "))
				sentences = append(sentences, sentence)
			}
		}
		sayOfCheck("can connect to these services as this machine does:", c.Services)
		sayOfCheck("gets the values of your variables", c.Env)
		sayOfCheck("can read", c.Read)
	}
	for _, rule := range r.Reviewers {
		if rule.Agent != "" {
			sentences = append(sentences, fmt.Sprintf(
				"Your agent %s is called as the reviewer %s, and is shown the code.", rule.Agent, rule.Name))
		}
	}
	if r.History {
		const sentence = "Agents can read every old version of the files, with any secret that was committed and later removed."
		sentences = append(sentences, sentence)
	}
	return sentences
}
