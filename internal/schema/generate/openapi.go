package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// definition is the part of an OpenAPI v2 schema that the tables keep.
type definition struct {
	Ref                  string                 `json:"$ref"`
	Type                 string                 `json:"type"`
	Properties           map[string]*definition `json:"properties"`
	Required             []string               `json:"required"`
	Items                *definition            `json:"items"`
	AdditionalProperties *definition            `json:"additionalProperties"`
	Kinds                []struct {
		Group, Version, Kind string
	} `json:"x-kubernetes-group-version-kind"`
}

// release is the API of one Kubernetes version.
type release struct {
	minor int
	// definitions are keyed by short name, such as "core.v1.Pod".
	definitions map[string]*definition
	// enums are keyed by short name and field, such as "core.v1.Toleration.effect".
	enums map[string][]string
}

func readRelease(version string) (*release, error) {
	r := &release{definitions: map[string]*definition{}}
	if _, err := fmt.Sscanf(version, "v1.%d", &r.minor); err != nil {
		return nil, err
	}
	dir, err := download("k8s.io/kubernetes@" + version)
	if err != nil {
		return nil, err
	}
	swagger, err := os.ReadFile(filepath.Join(dir, "api/openapi-spec/swagger.json"))
	if err != nil {
		return nil, err
	}
	var spec struct{ Definitions map[string]*definition }
	if err := json.Unmarshal(swagger, &spec); err != nil {
		return nil, err
	}
	for name, d := range spec.Definitions {
		r.definitions[shortName(name)] = d
	}
	source, err := os.ReadFile(filepath.Join(dir, "pkg/generated/openapi/zz_generated.openapi.go"))
	if err != nil {
		return nil, err
	}
	r.enums = scanEnums(string(source))
	return r, nil
}

// download runs outside our module, so that go.mod and go.sum stay as they are.
func download(module string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "go", "mod", "download", "-json", module)
	cmd.Dir = os.TempDir()
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go mod download: %w: %s", err, out)
	}
	var result struct{ Dir string }
	err = json.Unmarshal(out, &result)
	return result.Dir, err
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
