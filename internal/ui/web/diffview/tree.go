package diffview

import "strings"

// A Node is a file of the file tree, or else a folder.
type Node struct {
	Name     string
	File     *File
	Children []*Node
}

// Tree arranges files by folder, in their order. A folder that holds only another folder shares its row.
func Tree(files []File) []*Node {
	root := &Node{}
	folders := map[string]*Node{}
	for i := range files {
		parent, prefix := root, ""
		for name := range strings.SplitAfterSeq(files[i].Folder(), "/") {
			if name == "" {
				break
			}
			prefix += name
			if folders[prefix] == nil {
				folders[prefix] = &Node{Name: name}
				parent.Children = append(parent.Children, folders[prefix])
			}
			parent = folders[prefix]
		}
		parent.Children = append(parent.Children, &Node{Name: files[i].Name(), File: &files[i]})
	}
	joinLoneFolders(root.Children)
	return root.Children
}

func joinLoneFolders(nodes []*Node) {
	for _, node := range nodes {
		for len(node.Children) == 1 && node.Children[0].File == nil {
			node.Name, node.Children = node.Name+node.Children[0].Name, node.Children[0].Children
		}
		joinLoneFolders(node.Children)
	}
}
