package repo

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/secret"
)

// File is a file of the repository. It is read once, and each document is parsed at most once.
type File struct {
	// Name is what reports call the file, and leads to it from the working directory.
	Name string
	Data []byte
	// Text is nil if the file is not text.
	Text *manifest.File
	// Path is absolute and free of links.
	Path string
	// Encrypted is set when SOPS manages the file, so that any edit would break its checksum.
	Encrypted bool
	// Unbuilt is set when the file may be a base or a patch, of a build that failed or was not asked for.
	Unbuilt bool

	documents []*Document
	use       use
	// steps are the parts of Path.
	steps []string
}

// use says what a scan found a file to be. A higher one overrides a lower.
type use int

const (
	unused use = iota
	// applied objects reach the cluster as they are written.
	applied
	// claimed files mean nothing alone: they go into a Kustomize build or into a release's values.
	claimed
)

// Document is a document of a File.
type Document struct {
	manifest.Document
	Owner *File

	root   *manifest.Node
	err    error
	parsed bool
}

// Root gives the document's tree, or nil if it is empty or not YAML. After a scan it is safe for concurrent use
// on the documents of objects and origins.
func (d *Document) Root() *manifest.Node {
	if !d.parsed {
		d.root, d.err = d.Keep()
		d.parsed = true
		if d.err != nil {
			d.root = d.withExpressionsQuoted()
		}
	}
	return d.root
}

// withExpressionsQuoted reads a release in spite of an unquoted {{ }} in its values, so that their check can repair it.
func (d *Document) withExpressionsQuoted() *manifest.Node {
	kind, _ := d.WrittenKind()
	beforeBraces, _, _ := bytes.Cut(d.Text, []byte(": {{"))
	if kind != "HelmRelease" && kind != "Application" || !bytes.Contains(beforeBraces, []byte(" values")) {
		return nil
	}
	text, err := layer.QuoteExpressions(string(d.Text))
	if err != nil {
		return nil
	}
	root, _ := d.WithText([]byte(text)).Parse()
	return root
}

func newFile(name, path string, data []byte) *File {
	file := &File{Name: name, Path: path, Data: data, steps: strings.Split(path, string(filepath.Separator))}
	if text, err := manifest.Decode(name, data); err == nil {
		file.Text = text
		for document := range text.Documents() {
			file.documents = append(file.documents, &Document{Document: document, Owner: file})
		}
		file.Encrypted = secret.IsEncrypted(text)
	}
	return file
}

// First gives the first document that holds anything, or nil.
func (f *File) First() *Document {
	for _, document := range f.documents {
		if document.Root() != nil || document.err != nil {
			return document
		}
	}
	return nil
}

// DocumentAt gives the document that holds a line, or nil.
func (f *File) DocumentAt(line int) *Document {
	var found *Document
	for _, document := range f.documents {
		if document.Line <= line {
			found = document
		}
	}
	return found
}

// Open reads a file for a reference in another, from which it must not lead out of the Git repository.
// It is not safe for concurrent use.
func (r *Repo) Open(path string, from *File) (*File, error) {
	path, err := r.Resolve(path, from)
	if err != nil {
		return nil, err
	}
	if file := r.files[path]; file != nil {
		return file, nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > manifest.MaxFileBytes {
		return nil, fmt.Errorf("%s is not a file that can be read", r.NameOf(path))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r.files[path] = newFile(r.NameOf(path), path, data)
	return r.files[path], nil
}

// Claim opens a file that must not be judged alone.
func (r *Repo) Claim(path string, from *File) (*File, error) {
	file, err := r.Open(path, from)
	if err == nil {
		file.use = claimed
	}
	return file, err
}

// Resolve follows the links of an absolute path, and refuses one that leaves the Git repository of a file.
func (r *Repo) Resolve(path string, from *File) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: %w", r.NameOf(path), fs.ErrNotExist)
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", r.NameOf(path), err)
	}
	if root := r.gitRoot(filepath.Dir(from.Path)); root != "" && !within(resolved, root) {
		return "", fmt.Errorf("%s leads out of the repository", r.NameOf(path))
	}
	return resolved, nil
}

// NameOf gives what reports call an absolute path.
func (r *Repo) NameOf(path string) string {
	if relative, err := filepath.Rel(r.workDir, path); err == nil && !r.absoluteNames {
		return relative
	}
	return path
}

func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Input gives the file for a check of its objects.
func (f *File) Input() check.Input {
	if f.Text == nil {
		return check.Input{Name: f.Name, Data: f.Data}
	}
	return check.Decoded(f.Text)
}
