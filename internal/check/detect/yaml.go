package detect

import (
	"iter"

	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/yamldoc"
)

// These helpers read YAML whose shape is not known. Each takes nil, or a node of the wrong kind, as empty.

func parseYAML(text string) *yaml.Node {
	top, err := yamldoc.Parse(text)
	if err != nil {
		return nil // A file that its own tool would refuse says nothing.
	}
	return top
}

func resolved(node *yaml.Node) *yaml.Node {
	for node != nil && node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return node
}

func entries(node *yaml.Node) iter.Seq2[string, *yaml.Node] {
	node = resolved(node)
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; node != nil && node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i].Value, resolved(node.Content[i+1])) {
				return
			}
		}
	}
}

func field(node *yaml.Node, key string) *yaml.Node {
	for name, value := range entries(node) {
		if name == key {
			return value
		}
	}
	return nil
}

// items returns the entries of a list, and takes a scalar for a list of one.
func items(node *yaml.Node) []*yaml.Node {
	switch node = resolved(node); {
	case node == nil, node.Kind == yaml.MappingNode:
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

func scalar(node *yaml.Node) string {
	if node = resolved(node); node == nil || node.Kind != yaml.ScalarNode {
		return ""
	}
	return node.Value
}
