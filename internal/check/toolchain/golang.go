package toolchain

func goChecks(d projectDir) []Check {
	packages := "./..."
	switch {
	case d.has("go.mod"):
	case d.has("go.work"): // ./... matches nothing outside a module
		packages = "work"
	default:
		return nil
	}
	return []Check{
		{Ecosystem: Go, Run: "go vet " + packages, Lint: true},
		{Ecosystem: Go, Run: "go test " + packages},
	}
}
