package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/helm-affinity/helm-affinity/"

// layers gives each package's row in the table of docs/architecture.md.
func layers(t *testing.T) map[string]int {
	t.Helper()
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile("(?m)^\\| `([^`]*)`").FindAllStringSubmatch(string(page), -1) {
		rows[cell[1]] = row
	}
	return rows
}

func TestImportsPointDown(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".", "./values", "./renderer").Output()
	if err != nil {
		t.Fatal(err)
	}
	rows, listed := layers(t), 0
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		name, ours := strings.CutPrefix(paths[0], module)
		if !ours {
			continue
		}
		listed++
		if _, known := rows[name]; !known {
			t.Errorf("%s is not in the table", name)
		}
		for _, path := range paths[1:] {
			if imported, ours := strings.CutPrefix(path, module); ours && rows[imported] <= rows[name] {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
	}
	if listed != len(rows) {
		t.Errorf("the table has %d packages, the program %d", len(rows), listed)
	}
}
