package adapter

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"testing"

	"github.com/landrail/landrail/internal/config"
)

// A launch must carry the bridge and the images exactly when its adapter says that it supports them.
func TestAdaptersDoWhatTheirCapabilitiesSay(t *testing.T) {
	const bridge, image = "http://127.0.0.1:1/the-bridge", "the bytes of an image"
	for _, entry := range registry {
		t.Run(entry.name, func(t *testing.T) {
			profile := config.Agent{Adapter: entry.name, Command: []string{"program"}, Model: "anthropic/model"}
			cli, err := For(profile)
			if err != nil {
				t.Fatal(err)
			}
			launch, err := cli.Prepare(Request{
				Profile: profile, Prompt: "prompt", Dir: "/work", Home: "/home",
				Bridge: bridge, Images: [][]byte{[]byte(image)},
			})
			if err != nil {
				t.Fatal(err)
			}
			all := fmt.Appendf(nil, "%s %s %s", launch.Args, launch.Env, launch.Files)
			if launch.Stdin != nil {
				input, _ := io.ReadAll(launch.Stdin)
				all = append(all, input...)
			}
			has := func(text string) bool { return bytes.Contains(all, []byte(text)) }

			// The runner puts the bridge in every program's environment, which is where a command finds it.
			hasBridge := has(bridge) || entry.name == "command"
			if stated := cli.Capabilities().Bridge == Supported; hasBridge != stated {
				t.Errorf("the launch has the bridge: %t, but the adapter states %t", hasBridge, stated)
			}
			hasImage := has(image) || has(base64.StdEncoding.EncodeToString([]byte(image)))
			if stated := cli.Capabilities().Images == Supported; hasImage != stated {
				t.Errorf("the launch has the image: %t, but the adapter states %t", hasImage, stated)
			}
		})
	}
}
