package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox/httpclient"
)

// Channel finds one in the user's configuration, since a manifest may not choose where output goes.
func Channel(user config.User, name string) (config.Channel, error) {
	name = cmp.Or(name, "default")
	channel, known := user.Delivery[name]
	if !known {
		return channel, fault.New(fault.InvalidConfig, "your config.yaml has no delivery channel %q", name).
			Then("add delivery.%s to it, with a command or a webhook", name)
	}
	if err := netaddr.CheckSecureURL(channel.Webhook); channel.Webhook != "" && err != nil {
		return channel, fault.New(fault.InvalidConfig, "delivery.%s.webhook: %w", name, err).
			Then("correct your config.yaml")
	}
	return channel, nil
}

// Deliver finishes the try that it is making when ctx ends, and makes no other.
func (s Sender) Deliver(ctx context.Context, channel config.Channel, r Result, redactor *redact.Redactor) error {
	body, err := json.Marshal(r.outgoing(redactor))
	if err != nil {
		return err
	}
	for try := range deliveryTries {
		if try > 0 {
			select {
			case <-ctx.Done():
				return err
			case <-time.After(deliveryBackoff << (try - 1)):
			}
		}
		if err = s.send(context.WithoutCancel(ctx), channel, body); err == nil {
			break
		}
	}
	return err
}

func (s Sender) send(ctx context.Context, channel config.Channel, body []byte) error {
	timeout := time.Duration(channel.Timeout)
	if channel.Command == nil {
		address := cmp.Or(channel.Webhook, strings.TrimSpace(s.Env.Get(channel.WebhookEnv)))
		if address == "" {
			return fmt.Errorf("%s is not set for the worker", channel.WebhookEnv)
		}
		return httpclient.Post(ctx, s.Env, address, body, timeout)
	}
	err := s.run(ctx, channel.Command, s.commandEnv(channel.Env), body, timeout)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("its command was ended after %s", timeout)
	}
	return err
}
