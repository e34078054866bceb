package steer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/json"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/check/pass"
	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// Fields are those of a pod spec that say where it runs.
func Fields() []schema.Role {
	return []schema.Role{schema.NodeSelector, schema.Affinity, schema.Tolerations, schema.Spread}
}

// Pod is the part of a rendered object that describes some of its pods.
type Pod struct {
	Document *rendered.Document
	schema.PodPlace
	// IsGuessed is set in a custom resource of which only the keys suggest that it has pods.
	IsGuessed bool
	// HasSiblings is set if the object describes other pods too.
	HasSiblings bool
}

// PodsOf lists those of all objects, hooks and tests included.
func PodsOf(output *rendered.Output) (pods []*Pod) {
	for _, d := range output.Documents {
		if !d.MayHoldPods() {
			continue
		}
		own := podsIn(d)
		for _, p := range own {
			p.Document, p.HasSiblings = d, len(own) > 1
		}
		pods = append(pods, own...)
	}
	return pods
}

func podsIn(d *rendered.Document) (pods []*Pod) {
	id := d.Object()
	t := crd.OperatorType(id.APIVersion, id.Kind)
	switch lifetime, isBuiltin := schema.Lifetime(id.APIVersion, id.Kind); {
	case isBuiltin && !d.MayContain("containers"), crd.CarriesValues(id.APIVersion, id.Kind):
		return nil
	case isBuiltin:
		t = cmp.Or(schema.Builtin(schema.Newest, id.APIVersion, id.Kind), schema.Builtin(lifetime.Until-1, id.APIVersion, id.Kind))
	case t == nil:
		return guessPods(d)
	}
	for _, place := range schema.PodPlaces(d.Root(), t) {
		pods = append(pods, &Pod{PodPlace: place})
	}
	return pods
}

// guessPods takes each mapping with a scheduling rule in it for a pod.
func guessPods(d *rendered.Document) (pods []*Pod) {
	for _, b := range d.Blocks() {
		holder := b.Path.Parent()
		isLabels := b.Role == schema.NodeSelector && len(schema.Walk(b.Node, schema.Block(b.Role))) == 0
		if b.Role.IsPodField() && !manifest.IsEmpty(b.Node) && (isLabels || setting.New(nil, b.Role, b.Node).IsNative()) &&
			!slices.ContainsFunc(pods, func(p *Pod) bool { return slices.Equal(p.Path, holder) }) {
			pods = append(pods, &Pod{PodPlace: placeAt(holder), IsGuessed: true})
		}
	}
	return pods
}

func placeAt(spec manifest.Path) schema.PodPlace {
	fields := map[schema.Role]manifest.Path{}
	for _, role := range Fields() {
		fields[role] = spec.Join(role.Home())
	}
	return schema.PodPlace{Path: spec, Fields: fields}
}

// String names the object, and which of its pods is meant if it has several.
func (p *Pod) String() string {
	if p.HasSiblings {
		return p.Document.Object().String() + " (" + p.Path.String() + ")"
	}
	return p.Document.Object().String()
}

// Title is String, and says if the pod is a hook's.
func (p *Pod) Title() string {
	if events := p.Hook(); events != "" {
		return p.String() + " (" + events + " hook)"
	}
	return p.String()
}

// Among finds the same pod in another render, or gives nil.
func (p *Pod) Among(pods []*Pod) *Pod {
	for _, other := range pods {
		if other.Document.ID() == p.Document.ID() && slices.Equal(other.Path, p.Path) {
			return other
		}
	}
	return nil
}

func (p *Pod) roles() []schema.Role { return slices.Sorted(maps.Keys(p.Fields)) }

// PathOf leads from the object to where a node rule of a role is written. It is nil if the pod takes none.
func (p *Pod) PathOf(role schema.Role) manifest.Path {
	if path, has := p.Fields[role]; has {
		return path
	}
	if role == schema.Affinity {
		return p.Fields[schema.NodeAffinity]
	}
	if outer, has := p.Fields[role.PodField()]; has {
		return outer.Key(role.Key())
	}
	return nil
}

// Block gives what the pod has in a role, in Kubernetes' shape, or nil.
func (p *Pod) Block(role schema.Role) (block *manifest.Node) {
	if _, has := p.Fields[role.PodField()]; has || p.Fields[role] != nil {
		return p.Document.At(p.PathOf(role))
	}
	// An operator may keep each kind of affinity apart.
	for _, kind := range p.roles() {
		if part := p.Document.At(p.Fields[kind]); kind.PodField() == role && part != nil {
			block = manifest.With(block, manifest.Keys(kind.Key()), part)
		}
	}
	return block
}

// Spec has the pod's Fields and its nodeName. A block of the wrong shape is left out.
func (p *Pod) Spec() *corev1.PodSpec {
	spec := &corev1.PodSpec{NodeName: manifest.Text(p.Document.At(p.Path.Key("nodeName")))}
	for _, role := range Fields() {
		if block := p.Block(role); block != nil {
			_ = json.UnmarshalCaseSensitivePreserveInts(manifest.JSON(manifest.With(nil, role.Home(), block)), spec) // The check reports such a block.
		}
	}
	return spec
}

// Hook gives the events on which Helm creates the object, or "".
func (p *Pod) Hook() string {
	return strings.Join(strings.Fields(manifest.Text(manifest.Get(p.Document.Root(), "metadata", "annotations", "helm.sh/hook"))), "")
}

// IsTest reports whether only `helm test` runs the pod.
func (p *Pod) IsTest() bool { return pass.IsTestHook(p.Document.Root()) }

// IsDaemon reports whether the pod is meant for every node.
func (p *Pod) IsDaemon() bool {
	const kind = "DaemonSet"
	isKind := func(text string) bool { return strings.EqualFold(text, kind) }
	return p.Document.IsKind(kind) || isKind(manifest.Text(p.Document.At(p.Path.Key("mode")))) ||
		slices.ContainsFunc(p.Path, func(step manifest.Step) bool { return isKind(step.Key) })
}
