package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func create(t *testing.T, path, content string, mode os.FileMode) string {
	t.Helper()
	if err := errors.Join(os.WriteFile(path, []byte(content), mode), os.Chmod(path, mode)); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantFiles(t *testing.T, folder string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(folder); err != nil || len(entries) != want {
		t.Errorf("the folder holds %v (%v), want %d files", entries, err, want)
	}
}

func oldToNew(path string) Replacement {
	return Replacement{Path: path, Before: []byte("old"), After: []byte("new")}
}

func TestReplaceKeepsModeAndLink(t *testing.T) {
	folder := t.TempDir()
	target := create(t, filepath.Join(folder, "target"), "old", 0o640)
	before, _ := os.Stat(target)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	if err := Replace([]Replacement{oldToNew(link)}); err != nil {
		t.Fatal(err)
	}
	wantContent(t, target, "new")
	wantFiles(t, folder, 1)
	if after, _ := os.Stat(target); after.Mode() != before.Mode() {
		t.Errorf("the mode is %v, want %v", after.Mode(), before.Mode())
	}
	if got, err := os.Readlink(link); got != target {
		t.Errorf("the link leads to %q (%v)", got, err)
	}
}

func TestReplaceTouchesNoFileWhenOneIsRefused(t *testing.T) {
	tests := map[string]struct {
		content string
		mode    os.FileMode
		want    error
	}{
		"read-only":        {"old", 0o444, ErrReadOnly},
		"edited meanwhile": {"edited", 0o644, ErrChanged},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			first := create(t, filepath.Join(folder, "first"), "old", 0o644)
			second := create(t, filepath.Join(folder, "second"), test.content, test.mode)
			if err := Replace([]Replacement{oldToNew(first), oldToNew(second)}); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
			wantContent(t, first, "old")
			wantContent(t, second, test.content)
			wantFiles(t, folder, 2)
		})
	}
}

func TestReplaceRefusesOneFileUnderTwoNames(t *testing.T) {
	folder := t.TempDir()
	target := create(t, filepath.Join(folder, "target"), "old", 0o644)
	t.Chdir(folder)
	if err := os.Symlink("target", "link"); err != nil {
		t.Skip(err)
	}
	if err := Replace([]Replacement{oldToNew(target), oldToNew("link")}); !errors.Is(err, ErrTwice) {
		t.Errorf("got %v, want %v", err, ErrTwice)
	}
	wantContent(t, target, "old")
	wantFiles(t, folder, 2)
}

func TestReplaceDoesNotBringBackADeletedFile(t *testing.T) {
	folder := t.TempDir()
	if err := Replace([]Replacement{oldToNew(filepath.Join(folder, "gone"))}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, folder, 0)
}

func TestWriteCreatesAndReplaces(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "report")
	for _, content := range []string{"first", "2nd"} {
		if err := Write(path, []byte(content)); err != nil {
			t.Fatal(err)
		}
		wantContent(t, path, content)
	}
	wantFiles(t, folder, 1)
}
