package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/schema/swagger"
)

// release is the API of one Kubernetes version.
type release struct {
	minor int
	// definitions are keyed by short name, such as "core.v1.Pod".
	definitions map[string]*swagger.Definition
	// enums are keyed by short name and field, such as "core.v1.Toleration.effect".
	enums map[string][]string
}

func readRelease(version string) (*release, error) {
	r := &release{definitions: map[string]*swagger.Definition{}}
	if _, err := fmt.Sscanf(version, "v1.%d", &r.minor); err != nil {
		return nil, err
	}
	definitions, dir, err := swagger.Download(version)
	if err != nil {
		return nil, err
	}
	for name, d := range definitions {
		r.definitions[shortName(name)] = d
	}
	source, err := os.ReadFile(filepath.Join(dir, "pkg/generated/openapi/zz_generated.openapi.go"))
	if err != nil {
		return nil, err
	}
	r.enums = scanEnums(string(source))
	return r, nil
}

// shortName keeps the group, version and name of a definition or a reference to one.
func shortName(name string) string {
	parts := strings.Split(name, ".")
	return strings.Join(parts[max(0, len(parts)-3):], ".")
}

// scanEnums reads the enums, which the published OpenAPI leaves out, from the Go source it is made of.
func scanEnums(source string) map[string][]string {
	function := regexp.MustCompile(`^func schema_\w*?([a-z0-9]+)_([a-z0-9]+)_([A-Za-z0-9]+)\(`)
	property := regexp.MustCompile(`^\t{5}"(\w+)": \{`)
	enum := regexp.MustCompile(`^\s+Enum: +\[\]interface\{\}\{"(.*)"\}`)

	enums := map[string][]string{}
	var name, field string
	for line := range strings.Lines(source) {
		if m := function.FindStringSubmatch(line); m != nil {
			name = strings.Join(m[1:], ".")
		} else if m := property.FindStringSubmatch(line); m != nil {
			field = m[1]
		} else if m := enum.FindStringSubmatch(line); m != nil {
			enums[name+"."+field] = slices.Compact(strings.Split(m[1], `", "`))
		}
	}
	return enums
}
