package layer

import (
	"slices"
	"strings"
)

// Flags are the values that Helm's command line gives.
type Flags struct {
	Files                                        []Source
	Set, SetString, SetJSON, SetFile, SetLiteral []string
	// ReadFile reads the files of SetFile.
	ReadFile func(name string) ([]byte, error)
}

// Sources lists the values in Helm's order of priority, which is by flag and not by position on the command line.
func (f Flags) Sources() []Source {
	sources := slices.Clone(f.Files)
	flags := []struct {
		name      string
		form      Form
		arguments []string
	}{
		{"--set-json", SetJSON, f.SetJSON},
		{"--set", Set, f.Set},
		{"--set-string", SetString, f.SetString},
		{"--set-file", SetFile, f.SetFile},
		{"--set-literal", SetLiteral, f.SetLiteral},
	}
	for _, flag := range flags {
		for _, argument := range flag.arguments {
			// Findings name an argument by its first key, since a value may be a password.
			key, _, _ := strings.Cut(argument, "=")
			if isJSONObject([]byte(argument)) {
				key = "{...}"
			}
			sources = append(sources, Source{Form: flag.form, Name: flag.name + " " + key, Text: []byte(argument), reader: f.ReadFile})
		}
	}
	return sources
}
