package adapter

import (
	"bytes"
	"fmt"
	"io"
	"path"
)

// A claudeInput is one line of Claude Code's stream-json input, its only way to take an image with a prompt.
type claudeInput struct {
	Type    string `json:"type"`
	Message struct {
		Role    string             `json:"role"`
		Content []claudeInputBlock `json:"content"`
	} `json:"message"`
}

type claudeInputBlock struct {
	Type   string       `json:"type"`
	Text   string       `json:"text,omitempty"`
	Source *claudeImage `json:"source,omitempty"`
}

type claudeImage struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

func claudeInputWithImages(r Request) io.Reader {
	input := claudeInput{Type: "user"}
	input.Message.Role = "user"
	for _, image := range r.Images {
		input.Message.Content = append(
			input.Message.Content,
			claudeInputBlock{Type: "image", Source: &claudeImage{Type: "base64", MediaType: "image/png", Data: image}},
		)
	}
	input.Message.Content = append(input.Message.Content, claudeInputBlock{Type: "text", Text: r.Prompt})
	return bytes.NewReader(append(encoded(input), '\n'))
}

// codexImages adds the images to a launch's files, and returns the flags that name them.
func codexImages(r Request, files map[string][]byte) (flags []string) {
	for i, image := range r.Images {
		name := fmt.Sprintf("image-%d.png", i+1)
		files[name], flags = image, append(flags, "--image="+path.Join(r.Home, name))
	}
	return flags
}
