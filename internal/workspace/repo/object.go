package repo

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
)

// Object is a Kubernetes object as it reaches the cluster, with the places where it was written.
type Object struct {
	finding.Object
	Node *manifest.Node
	// Origins are the object's document and then its patches, in the order in which they apply.
	// For a generated object, the first is its kustomization.
	Origins []Origin
	// Partial is set when a part of the build that made the object had to be left out.
	Partial bool

	// trail names the folders through which the scan came to the object.
	trail    []string
	deployer string
	// inputs are the files that a generated object may have its data from.
	inputs []input
}

// Origin is a part of an object as somebody wrote it.
type Origin struct {
	Document *files.Document
	// Path leads from the document's root to Node, or to the string that holds it as YAML.
	Path manifest.Path
	// Embedded is set for such a string, and Inner leads to Node from the root of its YAML.
	Embedded bool
	Inner    manifest.Path
	// Under is where Node lands in the object.
	Under manifest.Path
	Node  *manifest.Node
}

func newObject(node *manifest.Node, origins ...Origin) *Object {
	return &Object{Object: finding.ObjectOf(node), Node: node, Origins: origins}
}

// Text gives the scalar at a path of keys, or "".
func (o *Object) Text(keys ...string) string { return manifest.Text(manifest.Get(o.Node, keys...)) }

// Group gives the object's API group.
func (o *Object) Group() string {
	return o.APIVersion[:max(strings.Index(o.APIVersion, "/"), 0)]
}

// File gives the file that defines the object.
func (o *Object) File() *files.File { return o.Origins[0].Document.Owner }

// Input gives the file that a key of a generated ConfigMap or Secret was read from, or nil.
func (o *Object) Input(key, content string) *files.File {
	for _, input := range o.inputs {
		if input.key == key && strings.Contains(o.Name, input.generator) && input.file.Text != nil && string(input.file.Text.Text) == content {
			return input.file
		}
	}
	return nil
}

// Narrow gives the part of the origin that lands at or below a path of the object.
func (o Origin) Narrow(path manifest.Path) (Origin, bool) {
	if o.Under.HasPrefix(path) {
		return o, o.Node != nil
	}
	if !path.HasPrefix(o.Under) {
		return o, false
	}
	rest := path[len(o.Under):]
	if o.Embedded {
		o.Inner = o.Inner.Join(rest)
	} else {
		o.Path = o.Path.Join(rest)
	}
	_, o.Node = manifest.At(o.Node, rest)
	o.Under = path
	return o, o.Node != nil
}

// Written gives the place where a path of the object, or else its nearest parent, got its value.
func (o *Object) Written(path manifest.Path) Origin {
	for ; len(path) > 0; path = path.Parent() {
		_, value := manifest.At(o.Node, path)
		var written []Origin
		for _, origin := range slices.Backward(o.Origins) {
			if part, ok := origin.Narrow(path); ok && len(part.Under) == len(path) {
				written = append(written, part)
			}
		}
		if len(written) > 0 {
			return written[max(slices.IndexFunc(written, func(w Origin) bool { return manifest.Equal(w.Node, value) }), 0)]
		}
	}
	return o.Origins[0]
}

// Place puts a finding at the origin. It shows no source.
func (o Origin) Place(f finding.Finding) finding.Finding {
	root := o.Document.Root()
	key, value := manifest.At(root, o.Path)
	f.Place = finding.Place{File: o.Document.Owner.Name, Path: o.Path}
	f.Line, f.Column = position(key, value)
	if !o.Embedded {
		return f
	}
	if embedded, err := o.Document.Embed(root, value); err == nil {
		for document := range embedded.File.Documents() {
			if inner, _ := document.Parse(); inner != nil {
				f.Line, f.Column = embedded.Position(position(manifest.At(inner, o.Inner)))
				break
			}
		}
	}
	return f
}

func position(key, value *manifest.Node) (line, column int) {
	switch {
	case key != nil:
		return key.Line, key.Column
	case value != nil:
		return value.Line, value.Column
	default:
		return 1, 1
	}
}

// Finding makes a finding about a path of the object.
func (o *Object) Finding(rule finding.Rule, path manifest.Path, f finding.Finding) finding.Finding {
	f.Object, f.Origin.Ignored = o.Object, finding.IgnoredBy(o.Node)
	return o.Written(path).Place(rule.Finding(f))
}

// objectsIn gives the objects of a file as they are written, if their kind is wanted.
func objectsIn(f *files.File, wanted func(kind string) bool) []*Object {
	var objects []*Object
	add := func(origin Origin) {
		if o := newObject(origin.Node, origin); o.APIVersion != "" && wanted(o.Kind) {
			objects = append(objects, o)
		}
	}
	for _, document := range f.Documents {
		if kind, ok := document.WrittenKind(); ok && !wanted(kind) && !strings.HasSuffix(kind, "List") {
			continue
		}
		root := document.Root()
		add(Origin{Document: document, Node: root})
		if strings.HasSuffix(manifest.Text(manifest.Get(root, "kind")), "List") {
			for i, item := range manifest.Items(manifest.Get(root, "items")) {
				add(Origin{Document: document, Path: manifest.Keys("items").Index(i), Node: item})
			}
		}
	}
	return objects
}

// Deployer names the folder from which the scan came to the object: its overlay, or its cluster.
func (o *Object) Deployer() string { return o.deployer }
