package values

import (
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/layer"
)

// sources lists the values in Helm's order of priority, which is by flag and not by position on the command line.
func (r *Release) sources() []layer.Source {
	var sources []layer.Source
	for _, file := range r.Files {
		sources = append(sources, layer.File(file.Name, file.Data))
	}
	flags := []struct {
		name      string
		form      layer.Form
		arguments []string
	}{
		{"--set-json", layer.SetJSON, r.SetJSON},
		{"--set", layer.Set, r.Set},
		{"--set-string", layer.SetString, r.SetString},
		{"--set-file", layer.SetFile, r.SetFile},
		{"--set-literal", layer.SetLiteral, r.SetLiteral},
	}
	for _, flag := range flags {
		for _, argument := range flag.arguments {
			// Findings name an argument by its first key, since a value may be a password.
			key, _, _ := strings.Cut(argument, "=")
			sources = append(sources, layer.Source{Form: flag.form, Name: flag.name + " " + key, Text: []byte(argument)})
		}
	}
	return sources
}
