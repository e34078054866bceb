package compat

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/txtar"
)

const module = "github.com/helm-affinity/helm-affinity/"

func publicPackages() []string { return []string{"rules", "renderer", "values"} }

func TestAPI(t *testing.T) {
	compiled := compiledPackages(t)
	changes := compare(t, declare(t, releasedSource(t), compiled), compiled)
	for _, problem := range problems(changes, readList(t, "api-additions.txt")) {
		t.Error(problem)
	}
}

func TestAPIChangesAreReported(t *testing.T) {
	const addition = "rules: Extra: added"
	tests := []struct {
		name, from, to string
		allowed        []string
		want           string
	}{
		{name: "removed function", from: "func All() []Rule", want: "incompatible: rules: All: removed"},
		{name: "removed method", from: "func (f Finding) Fixed() bool", want: "incompatible: rules: Finding.Fixed: removed"},
		{name: "constant", from: `"helm-affinity/ignore"`, to: `"ignore"`, want: "incompatible: rules: IgnoreAnnotation: value changed"},
		{name: "comparability", from: "type Object struct {", to: "type Object struct { steps []string;", want: "incompatible: rules: Object: old is comparable"},
		{name: "type from rules in values", from: "[]rules.Source", to: "[]rules.Change", want: "incompatible: values: Release.Files: changed"},
		{name: "type from rules in renderer", from: "func(*rules.Result)", to: "func(*rules.Finding)", want: "incompatible: renderer: Renderer.Report: changed"},
		{name: "JSON name", from: `json:"faulty"`, to: `json:"bad"`, want: "incompatible: rules: Rule.Faulty: JSON tag"},
		{name: "JSON option", from: `json:"effect,omitempty"`, to: `json:"effect"`, want: "incompatible: rules: Finding.Effect: JSON tag"},
		{name: "addition", from: "func All()", to: "func Extra(); func All()", want: "not in api-additions.txt: " + addition},
		{name: "listed addition", from: "func All()", to: "func Extra(); func All()", allowed: []string{addition}},
		{name: "withdrawn addition", allowed: []string{addition}, want: "only in api-additions.txt: " + addition},
		{name: "listed removal", from: "func All() []Rule", allowed: []string{"rules: All: removed"}, want: "incompatible: rules: All: removed"},
	}
	source, compiled := releasedSource(t), compiledPackages(t)
	released := declare(t, source, compiled)
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			mutated := declare(t, strings.Replace(source, test.from, test.to, 1), compiled)
			got := strings.Join(problems(compare(t, released, mutated), test.allowed), "\n")
			if !strings.HasPrefix(got, test.want) || test.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

// problems lets only those changes pass that are both compatible and allowed.
func problems(changes []apidiff.Change, allowed []string) []string {
	var found []string
	for _, change := range changes {
		switch {
		case !change.Compatible:
			found = append(found, "incompatible: "+change.Message)
		case !slices.Contains(allowed, change.Message):
			found = append(found, "not in api-additions.txt: "+change.Message)
		}
	}
	for _, message := range allowed {
		if !slices.Contains(changes, apidiff.Change{Message: message, Compatible: true}) {
			found = append(found, "only in api-additions.txt: "+message)
		}
	}
	return found
}

func compare(t *testing.T, released, current types.Importer) []apidiff.Change {
	t.Helper()
	var changes []apidiff.Change
	for _, name := range publicPackages() {
		before, after := mustImport(t, released, name), mustImport(t, current, name)
		for _, change := range append(apidiff.Changes(before, after).Changes, tagChanges(before, after)...) {
			change.Message = name + ": " + change.Message
			changes = append(changes, change)
		}
	}
	return changes
}

func mustImport(t *testing.T, from types.Importer, name string) *types.Package {
	t.Helper()
	pkg, err := from.Import(module + name)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

// tagChanges finds what apidiff passes over, although it breaks a caller who encodes these types.
func tagChanges(before, after *types.Package) []apidiff.Change {
	var changes []apidiff.Change
	current := jsonTags(after)
	for field, was := range jsonTags(before) {
		if is, kept := current[field]; kept && is != was {
			changes = append(changes, apidiff.Change{Message: fmt.Sprintf("%s: JSON tag changed from %q to %q", field, was, is)})
		}
	}
	slices.SortFunc(changes, func(a, b apidiff.Change) int { return strings.Compare(a.Message, b.Message) })
	return changes
}

func jsonTags(pkg *types.Package) map[string]string {
	tags := map[string]string{}
	for _, name := range pkg.Scope().Names() {
		if fields, ok := pkg.Scope().Lookup(name).Type().Underlying().(*types.Struct); ok {
			for i := range fields.NumFields() {
				tags[name+"."+fields.Field(i).Name()] = reflect.StructTag(fields.Tag(i)).Get("json")
			}
		}
	}
	return tags
}

// compiledPackages imports today's public packages, and all that they import, as the compiler sees them.
func compiledPackages(t *testing.T) types.Importer {
	t.Helper()
	args := []string{"list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}"}
	for _, name := range publicPackages() {
		// go test reuses a result unless a file or folder that the test itself read has changed.
		if _, err := os.ReadDir(filepath.Join("..", "..", name)); err != nil {
			t.Fatal(err)
		}
		args = append(args, module+name)
	}
	var stderr strings.Builder
	list := exec.CommandContext(t.Context(), "go", args...)
	list.Stderr = &stderr
	listing, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
}

// releasedSource is text, because export data does not outlast a Go upgrade and a shallow clone has no history.
func releasedSource(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile("testdata/api.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// declared imports our packages from an archive alone, so that its values refers to its rules and not to today's.
type declared struct {
	ours     map[string]*types.Package
	standard types.Importer
}

func (d declared) Import(path string) (*types.Package, error) {
	if !strings.HasPrefix(path, module) {
		return d.standard.Import(path)
	}
	if pkg, ok := d.ours[path]; ok {
		return pkg, nil
	}
	return nil, fmt.Errorf("%s is not declared earlier in the archive", path)
}

// declare type-checks an archive that has one file for each package.
func declare(t *testing.T, archive string, standard types.Importer) types.Importer {
	t.Helper()
	d, positions := declared{map[string]*types.Package{}, standard}, token.NewFileSet()
	// IgnoreFuncBodies also permits a function to have none.
	config := types.Config{Importer: d, IgnoreFuncBodies: true}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		syntax, err := parser.ParseFile(positions, file.Name, file.Data, 0)
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := config.Check(module+file.Name, positions, []*ast.File{syntax}, nil)
		if err != nil {
			t.Fatal(err)
		}
		d.ours[pkg.Path()] = pkg
	}
	return d
}
