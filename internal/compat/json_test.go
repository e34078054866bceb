package compat

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// TestJSONFields runs the command lines at the top of reports.txtar, which between them fill every field.
func TestJSONFields(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/reports.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}

	seen := fieldSet{}
	for line := range strings.Lines(string(archive.Comment)) {
		got := run(t, folder, strings.Fields(line)...)
		if err := seen.add("", json.RawMessage(got.stdout)); err != nil {
			t.Fatalf("%s%v\n%s", line, err, got.stderr)
		}
	}
	for _, field := range readList(t, "json.txt") {
		if !seen[field] {
			t.Errorf("no report has %s", field)
		}
	}
}

// fieldSet holds the path and the type of each scalar, such as ".findings[].line number".
type fieldSet map[string]bool

func (s fieldSet) add(path string, data json.RawMessage) error {
	var value json.RawMessage
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	switch value[0] {
	case '{':
		return s.addObject(path, value)
	case '[':
		return s.addArray(path, value)
	case '"':
		s[path+" string"] = true
	case 't', 'f':
		s[path+" boolean"] = true
	case 'n':
		s[path+" null"] = true
	default:
		s[path+" number"] = true
	}
	return nil
}

func (s fieldSet) addObject(path string, data json.RawMessage) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	for name, value := range fields {
		if err := s.add(path+"."+name, value); err != nil {
			return err
		}
	}
	return nil
}

func (s fieldSet) addArray(path string, data json.RawMessage) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	if len(items) == 0 {
		s[path+" empty"] = true
	}
	for _, item := range items {
		if err := s.add(path+"[]", item); err != nil {
			return err
		}
	}
	return nil
}
