// Package config reads the user's and the repository's configuration files.
//
// Small parsers, one for each kind of value, are combined into a reader for a
// whole file, so that every error names its file, line and key.
package config
