package run

// A treeMap returns the replacement for a tree id.
type treeMap func(tree string) string

// MapTrees returns a copy of event in which to has replaced every tree id.
// An empty id stays empty.
func MapTrees(event Event, to func(tree string) (string, error)) (Event, error) {
	var err error
	event = event.trees(func(tree string) string {
		if tree != "" && err == nil {
			tree, err = to(tree)
		}
		return tree
	})
	return event, err
}

// Trees lists the tree ids in event, with any repeats.
func Trees(event Event) (trees []string) {
	event.trees(func(tree string) string {
		if tree != "" {
			trees = append(trees, tree)
		}
		return tree
	})
	return trees
}
