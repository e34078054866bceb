package files

import (
	"bytes"
	"io/fs"
	"maps"
	"path/filepath"
)

// With gives a tree in which some files, taken by name, have other contents.
func (t *Tree) With(contents map[string][]byte) *Tree {
	disk := editedFS{t, map[string][]byte{}}
	for name, data := range contents {
		disk.contents[t.Real(name)] = data
	}
	other := &Tree{WorkDir: t.WorkDir, AbsoluteNames: t.AbsoluteNames, fsys: disk, files: maps.Clone(t.files), allowed: t.allowed, contents: contents}
	for path, file := range t.files {
		other.files[path] = other.counterpart(file)
	}
	return other
}

// Counterparts gives files of the tree that this one was made of, as this one has them.
func (t *Tree) Counterparts(files []*File) []*File {
	own := make([]*File, len(files))
	for i, file := range files {
		if own[i] = t.files[file.Path]; own[i] == nil {
			own[i] = t.counterpart(file)
		}
	}
	return own
}

func (t *Tree) counterpart(file *File) *File {
	if data, edited := t.contents[file.Name]; edited {
		return &File{Name: file.Name, Path: file.Path, Data: data, Piped: file.Piped}
	}
	return file
}

// editedFS is the file system of a tree with other contents at some real paths, by whichever link they are opened.
type editedFS struct {
	tree     *Tree
	contents map[string][]byte
}

func (e editedFS) Open(name string) (fs.File, error) {
	file, err := e.tree.fsys.Open(name)
	if data, edited := e.contents[e.tree.Real(pathOf(name))]; edited && err == nil {
		return editedFile{file, bytes.NewReader(data)}, nil
	}
	return file, err
}

func (e editedFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(e.tree.fsys, name) }

func (e editedFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(e.tree.fsys, name) }

func (e editedFS) ReadLink(name string) (string, error) { return fs.ReadLink(e.tree.fsys, name) }

type editedFile struct {
	fs.File
	content *bytes.Reader
}

func (f editedFile) Read(p []byte) (int, error) { return f.content.Read(p) }

// pathOf undoes fsName.
func pathOf(name string) string {
	if path := filepath.FromSlash(name); filepath.IsAbs(path) { // It starts with a drive.
		return path
	}
	return filepath.Join(string(filepath.Separator), name)
}
