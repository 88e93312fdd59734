package projects

// BuildOrder returns dir after the folders of all the projects that it depends on, each after those that it uses.
func (l Layout) BuildOrder(dir string) (dirs []string) {
	seen := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		if seen[dir] {
			return
		}
		seen[dir] = true
		for _, p := range l.at(dir) {
			for _, used := range p.Uses {
				visit(used)
			}
		}
		dirs = append(dirs, dir)
	}
	visit(dir)
	return dirs
}
