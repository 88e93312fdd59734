package adapter

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
)

// ImageType returns the media type of an image that every vendor's model takes, or "" for any other content.
func ImageType(content []byte) string {
	switch found := http.DetectContentType(content); found {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return found
	}
	return ""
}

// imageFile names the file for a request's image. CLIs take the format from its ending.
func imageFile(index int, image []byte) string {
	return fmt.Sprintf("image-%d.%s", index+1, strings.TrimPrefix(cmp.Or(ImageType(image), "png"), "image/"))
}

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
			claudeInputBlock{
				Type:   "image",
				Source: &claudeImage{Type: "base64", MediaType: ImageType(image), Data: image},
			},
		)
	}
	input.Message.Content = append(input.Message.Content, claudeInputBlock{Type: "text", Text: r.Prompt})
	return bytes.NewReader(append(encoded(input), '\n'))
}

// codexImages adds the images to a launch's files, and returns the flags that name them.
func codexImages(r Request, files map[string][]byte) (flags []string) {
	for i, image := range r.Images {
		name := imageFile(i, image)
		files[name], flags = image, append(flags, "--image="+path.Join(r.Home, name))
	}
	return flags
}

// geminiAttachments returns the flags that let read_file open the attachments. That is Gemini CLI's only way
// to show its model an image, because it skips one that a prompt mentions with @.
func geminiAttachments(r Request) []string {
	if r.Attachments == "" {
		return nil
	}
	return []string{"--include-directories=" + r.Attachments}
}
