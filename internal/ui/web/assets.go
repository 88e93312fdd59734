package web

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed assets
var assetFiles embed.FS

// assetTypes does not depend on the machine's table of types, by which a module might not load.
var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

func (s *Server) assetRoutes() []route {
	return []route{{pattern: "GET /assets/{name}", handle: serveAsset}}
}

func serveAsset(r *request) error {
	name := r.PathValue("name")
	content, err := assetFiles.ReadFile("assets/" + name)
	if name == "all.css" {
		content, err = []byte(allStyles()), nil
	}
	kind, known := assetTypes[path.Ext(name)]
	if err != nil || !known {
		return errNoSuchPage
	}
	r.w.Header().Set("Content-Type", kind)
	r.w.WriteHeader(http.StatusOK)
	_, _ = r.w.Write(content) // the browser has gone
	return nil
}

// styles joins the named style sheets of assets.
func styles(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		content, err := assetFiles.ReadFile("assets/" + name)
		if err != nil {
			panic(err) // the files are part of the program
		}
		joined.Write(content)
	}
	return joined.String()
}

// allStyles joins every style sheet, with base.css first so that a screen's rules win over it.
func allStyles() string {
	names := []string{"base.css"}
	entries, _ := fs.ReadDir(assetFiles, "assets") // the folder is part of the program
	for _, entry := range entries {
		if name := entry.Name(); path.Ext(name) == ".css" && name != "base.css" {
			names = append(names, name)
		}
	}
	return styles(names...)
}
