package config

import "time"

// A Channel is where the results of schedules go: a Command, or a webhook.
type Channel struct {
	Command []string `json:"command,omitempty"` // A program and its arguments.
	Env     []string `json:"env,omitempty"`     // More variables for that program.
	Webhook string   `json:"webhook,omitempty"` // An address to post to.
	// WebhookEnv names the variable that holds an address which is itself a secret.
	WebhookEnv string   `json:"webhook_env,omitempty"`
	Timeout    Duration `json:"timeout"` // The time limit of one delivery.
}

func (p Paths) channels(v value) (map[string]Channel, error) {
	channels := map[string]Channel{}
	err := v.each(func(key, item value) error {
		name, err := line(key)
		if err == nil {
			channels[name], err = p.channel(item)
		}
		return err
	})
	return channels, err
}

func (p Paths) channel(v value) (Channel, error) {
	c := Channel{Timeout: Duration(10 * time.Second)}
	err := fields{
		"command":     into(&c.Command, p.command),
		"env":         into(&c.Env, list(variable)),
		"webhook":     into(&c.Webhook, line),
		"webhook_env": into(&c.WebhookEnv, variable),
		"timeout":     into(&c.Timeout, duration),
	}.read(v)
	ways := 0
	for _, given := range []bool{c.Command != nil, c.Webhook != "", c.WebhookEnv != ""} {
		if given {
			ways++
		}
	}
	if err == nil && (ways != 1 || c.Env != nil && c.Command == nil) {
		err = v.errorf("expected one of command (with any env), webhook and webhook_env")
	}
	return c, err
}
