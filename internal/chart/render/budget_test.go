package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestLoadIsBounded(t *testing.T) {
	const tooMany, tooLarge = "load chart shop: it passes the limit of 20000 files and folders", "load chart shop: it passes the size limit of 100 MiB"
	metadata := &fstest.MapFile{Data: []byte("{apiVersion: v2, name: shop, version: 1.0.0}")}
	// Each folder has two links to the next, so the last is reached in 2^levels ways.
	doubling := func(levels int, last []byte) fstest.MapFS {
		tree := fstest.MapFS{"0/Chart.yaml": metadata, fmt.Sprint(levels, "/file"): {Data: last}}
		for i := range levels {
			link := &fstest.MapFile{Data: fmt.Append(nil, "../", i+1), Mode: fs.ModeSymlink}
			tree[fmt.Sprint(i, "/a")], tree[fmt.Sprint(i, "/b")] = link, link
		}
		return tree
	}
	copies := func(count int, pattern string, data []byte) fstest.MapFS {
		tree := fstest.MapFS{"0/Chart.yaml": metadata}
		for i := range count {
			tree[fmt.Sprintf(pattern, i)] = &fstest.MapFile{Data: data}
		}
		return tree
	}
	subchart := pack(t, copies(200, "0/%d", nil))
	for name, test := range map[string]struct {
		tree fstest.MapFS
		want string
	}{
		"a few links":            {doubling(5, []byte("a")), ""},
		"links to links":         {doubling(30, nil), tooMany},
		"links to a large file":  {doubling(5, make([]byte, 4<<20)), tooLarge},
		"a few packed subcharts": {copies(3, "0/charts/%d.tgz", subchart), ""},
		"many packed subcharts":  {copies(101, "0/charts/%d.tgz", subchart), tooMany},
		"archives in an archive": {fstest.MapFS{"0": {Data: pack(t, copies(101, "0/charts/%d.tgz", subchart))}}, tooMany},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, test.tree); err != nil {
				t.Skip("no links here:", err)
			}
			_, err := Load(os.DirFS(dir), "0", "shop", func(string) bool { return true })
			if (err == nil) != (test.want == "") || err != nil && !strings.HasPrefix(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func pack(t *testing.T, tree fs.FS) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	if err := errors.Join(entries.AddFS(tree), entries.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}
