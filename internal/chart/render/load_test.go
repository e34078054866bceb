package render

import (
	"io/fs"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"helm.sh/helm/v3/pkg/chart/loader"
)

func TestLoadGivesWhatHelmDoes(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	link := func(to string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(to), Mode: fs.ModeSymlink} }
	large := file(strings.Repeat("a", int(loader.MaxDecompressedFileSize)+1))
	for name, test := range map[string]struct {
		more  fstest.MapFS
		fails bool
	}{
		"plain":           {more: fstest.MapFS{"c/templates/.swp": file("a"), "c/empty": file(""), "c/a-b": file("a"), "c/a/b": file("b")}},
		"byte order mark": {more: fstest.MapFS{"c/values.yaml": file("\ufeffa: 1"), "c/.helmignore": file("\ufeffskip"), "c/skip": file("a")}},
		"ignored":         {more: fstest.MapFS{"c/.helmignore": file("ci/\n*.big\n.*"), "c/ci/a": file("a"), "c/files/ci": file("a"), "c/a.big": large}},
		"links":           {more: fstest.MapFS{"c/charts/sub": link("../../sub"), "c/values.yaml": link("../shared"), "shared": file("a: 1")}},
		"ignored cycle":   {more: fstest.MapFS{"c/.helmignore": file("ci/up/ci/"), "c/ci/up": link("..")}},
		"cycle":           {more: fstest.MapFS{"c/ci/up": link("..")}, fails: true},
		"dangling link":   {more: fstest.MapFS{"c/a": link("absent")}, fails: true},
		"too large":       {more: fstest.MapFS{"c/a.big": large}, fails: true},
		"bad ignore file": {more: fstest.MapFS{"c/.helmignore": file("**/a")}, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			tree := fstest.MapFS{
				"c/Chart.yaml": file("{apiVersion: v2, name: c, version: 1.0.0}"), "c/templates/a.yaml": file("a: 1"),
				"sub/Chart.yaml": file("{apiVersion: v2, name: sub, version: 1.0.0}"),
			}
			maps.Copy(tree, test.more)
			dir := t.TempDir()
			if err := os.CopyFS(dir, tree); err != nil {
				t.Skip("no links here:", err)
			}
			want, helmErr := loader.Load(dir + "/c")
			got, err := Load(tree, "c", "c", func(string) bool { return true })
			if (err != nil) != test.fails || (helmErr != nil) != test.fails {
				t.Fatalf("our error %v, Helm's %v", err, helmErr)
			}
			if err == nil && !reflect.DeepEqual(got.loaded, want) {
				t.Errorf("got %+v, want %+v", got.loaded, want)
			}
		})
	}
}
