package check

import (
	"bytes"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/json"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// pod is a pod spec, or the scheduling blocks that a custom resource keeps side by side.
type pod struct {
	object *object
	// path leads from the object to node: the pod spec, or the mapping that holds the blocks.
	path manifest.Path
	node *manifest.Node
	// whole is set for a real pod spec. Only then are labels known, and node more than its blocks.
	whole  bool
	labels map[string]string
	// spec has the scheduling blocks, NodeName and SchedulingGates. A block of the wrong shape is left out.
	spec corev1.PodSpec
	// partial is set when a block was left out or a key of one was dropped, so that spec is not all that was meant.
	partial bool
	// hasNullLabels is set by a null matchLabels or nodeSelector, which among labels passes for a valid one.
	hasNullLabels bool
	// blocks says where each block of spec was written.
	blocks []schema.Site
}

// report adds a finding at a path of spec, such as affinity.nodeAffinity. See object.report.
func (p *pod) report(rule *Rule, at manifest.Path, f finding.Finding) {
	p.object.report(rule, p.locate(at), f)
}

// locate turns a path of spec into one of the object.
func (p *pod) locate(at manifest.Path) manifest.Path {
	for _, block := range p.blocks {
		if home := block.Role.Home(); at.HasPrefix(home) {
			return block.Path.Join(at[len(home):])
		}
	}
	return p.path.Join(at)
}

// pods reads the object's sites.
func (o *object) pods() []*pod {
	var pods []*pod
	for _, site := range o.sites {
		if site.Role == schema.PodSpec {
			pods = append(pods, o.podSpec(site))
			continue
		}
		if last := len(pods) - 1; last < 0 || !pods[last].hasRoomFor(site) {
			_, parent := manifest.At(o.root, site.Path.Parent())
			pods = append(pods, &pod{object: o, path: site.Path.Parent(), node: parent})
		}
		pods[len(pods)-1].read(site)
	}
	return pods
}

func (p *pod) hasRoomFor(site schema.Site) bool {
	home := site.Role.Home()
	return !p.whole && slices.Equal(p.path, site.Path.Parent()) && !slices.ContainsFunc(p.blocks, func(block schema.Site) bool {
		taken := block.Role.Home()
		return home.HasPrefix(taken) || taken.HasPrefix(home)
	})
}

func (o *object) podSpec(site schema.Site) *pod {
	p := &pod{object: o, path: site.Path, node: site.Value, whole: true}
	for _, block := range site.Blocks() {
		p.read(block)
	}
	p.spec.NodeName = manifest.Text(manifest.Get(site.Value, "nodeName"))
	for _, gate := range manifest.Items(manifest.Get(site.Value, "schedulingGates")) {
		p.spec.SchedulingGates = append(p.spec.SchedulingGates, corev1.PodSchedulingGate{Name: manifest.Text(manifest.Get(gate, "name"))})
	}
	_, template := manifest.At(o.root, site.Path.Parent())
	labels := manifest.Entries(manifest.Get(template, "metadata", "labels"))
	p.labels = make(map[string]string, len(labels))
	for _, label := range labels {
		p.labels[label.Name] = manifest.Text(label.Value)
	}
	return p
}

// read decodes a block into spec, unless its shape is wrong: what the rules would say of it then is noise.
func (p *pod) read(block schema.Site) {
	p.blocks = append(p.blocks, block)
	for _, m := range p.object.misfits {
		if !slices.Equal(m.Block, block.Path) || m.Problem == schema.RefusedNull || m.Problem == schema.DuplicateKey {
			continue
		}
		p.partial = true
		if m.Problem != schema.UnknownKey || dropsRule(m) {
			return
		}
	}
	text := manifest.JSON(manifest.With(nil, block.Role.Home(), block.Value))
	p.hasNullLabels = p.hasNullLabels || bytes.Contains(text, []byte(`"matchLabels":null`)) || bytes.Contains(text, []byte(`"nodeSelector":null`))
	// A failure here is a number past 32 bits, which the decoder skips and leaves 0 for the rules to refuse.
	_ = json.UnmarshalCaseSensitivePreserveInts(text, &p.spec)
}
