//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/schema/swagger"
)

// strictSchema is a JSON Schema with no references, that refuses unknown keys.
type strictSchema struct {
	Description string                   `json:"description,omitempty"`
	Type        []string                 `json:"type,omitempty"`
	Required    []string                 `json:"required,omitempty"`
	Properties  map[string]*strictSchema `json:"properties,omitempty"`
	Items       *strictSchema            `json:"items,omitempty"`
	Additional  json.RawMessage          `json:"additionalProperties,omitempty"`
}

type definitions map[string]*swagger.Definition

// writeSchemas makes what kubeconform would download for -strict, from the OpenAPI of a Kubernetes release.
func writeSchemas(version, folder string) error {
	all, _, err := swagger.Download(version)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	for name, d := range all {
		// A CRD's schema is recursive, so kubeconform has no standalone form of it either.
		if len(d.Kinds) != 1 || strings.Contains(name, "CustomResourceDefinition") {
			continue
		}
		kind := d.Kinds[0]
		group, _, _ := strings.Cut(kind.Group, ".")
		parts := slices.DeleteFunc([]string{kind.Kind, group, kind.Version}, func(part string) bool { return part == "" })
		file := filepath.Join(folder, strings.ToLower(strings.Join(parts, "-"))+".json")
		if err := os.WriteFile(file, encode(definitions(all).inline(d, true)), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (all definitions) inline(d *swagger.Definition, required bool) *strictSchema {
	s := &strictSchema{Description: d.Description}
	name := strings.TrimPrefix(d.Ref, "#/definitions/")
	if name != "" {
		d = all[name]
	}
	s.Type, s.Required = []string{d.Type}, d.Required
	if d.Format == "int-or-string" || strings.HasSuffix(name, ".Quantity") {
		s.Type = []string{"string", "number"}
	}
	if !required {
		s.Type = append(s.Type, "null")
	}
	if d.Items != nil {
		s.Items = all.inline(d.Items, false)
	}
	if d.AdditionalProperties != nil {
		s.Additional = encode(all.inline(d.AdditionalProperties, false))
	}
	if len(d.Properties) > 0 {
		s.Properties, s.Additional = map[string]*strictSchema{}, json.RawMessage("false")
	}
	for key, property := range d.Properties {
		s.Properties[key] = all.inline(property, slices.Contains(d.Required, key))
	}
	return s
}

func encode(s *strictSchema) []byte {
	data, err := json.Marshal(s)
	if err != nil {
		panic(err) // Every field has a JSON form.
	}
	return data
}
