//go:build cluster

package rules_test

import (
	"math/rand/v2"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/schema"
)

type (
	jsonObject = map[string]any
	choices    []any
)

// specDrawer draws pod templates with one scheduling block. Each choice is a valid one, most of the time.
type specDrawer struct {
	*rand.Rand
	// oddOneIn is how rarely a choice is an odd one in the current template.
	oddOneIn int
}

func newSpecDrawer(seed uint64) *specDrawer { return &specDrawer{Rand: rand.New(rand.NewPCG(seed, 0))} }

func (d *specDrawer) isOdd() bool { return d.IntN(d.oddOneIn) == 0 }

func (d *specDrawer) pick(usual, odd choices) any {
	if d.isOdd() {
		return odd[d.IntN(len(odd))]
	}
	return usual[d.IntN(len(usual))]
}

// object takes keys and values in turn. It leaves out nil values, and now and then drops, nulls or mistypes another.
func (d *specDrawer) object(pairs ...any) jsonObject {
	o := jsonObject{}
	for i := 0; i < len(pairs); i += 2 {
		key, _ := pairs[i].(string)
		switch {
		case pairs[i+1] == nil:
		case !d.isOdd() || d.IntN(3) > 0:
			o[key] = pairs[i+1]
		case d.IntN(3) > 0:
			odd := choices{nil, nil, true, 7, 1.5, "word", choices{}, choices{nil}, jsonObject{}}
			o[key] = odd[d.IntN(len(odd))]
		}
	}
	return o
}

func (d *specDrawer) list(item func() any) any {
	items := choices{}
	for count, _ := d.pick(choices{1, 1, 2}, choices{0, 3}).(int); len(items) < count; {
		items = append(items, item())
	}
	return items
}

func (d *specDrawer) sometimes(oneIn int, value func() any) any {
	if d.IntN(oneIn) > 0 {
		return nil
	}
	return value()
}

func (d *specDrawer) template() jsonObject {
	d.oddOneIn = 6 << d.IntN(4)
	spec := jsonObject{"containers": choices{jsonObject{"name": "web", "image": "web"}}}
	switch d.IntN(12) {
	case 0:
		spec["nodeSelector"] = d.labels()
	case 1, 2:
		spec["tolerations"] = d.list(d.toleration)
	case 3, 4, 5:
		spec["topologySpreadConstraints"] = d.list(d.spread)
	case 6, 7:
		spec["affinity"] = d.object("nodeAffinity", d.nodeAffinity())
	case 8, 9:
		spec["affinity"] = d.object("podAffinity", d.podAffinity())
	default:
		spec["affinity"] = d.object("podAntiAffinity", d.podAffinity())
	}
	if d.IntN(10) == 0 {
		spec["nodeName"] = "node-1"
	}
	if d.IntN(10) == 0 {
		spec["schedulingGates"] = choices{jsonObject{"name": "example.com/quota"}}
	}
	return jsonObject{"metadata": jsonObject{"name": "web", "labels": jsonObject{"app": "web", "tier": "front"}}, "spec": spec}
}

func (d *specDrawer) key() any {
	return d.pick(
		choices{"app", "tier", "pool", "example.com/rack", "kubernetes.io/hostname", "A_b.c", strings.Repeat("k", 63)},
		choices{"", "a b", "-a", "a/b/c", "/a", "a/", "Example.com/a", "é", "{{ .Values.key }}", strings.Repeat("k", 64), strings.Repeat("d.", 127) + "d/a"})
}

func (d *specDrawer) value() any {
	return d.pick(
		choices{"web", "front", "", "8", "A_b.c", strings.Repeat("v", 63)},
		choices{"-1", "a b", "a/b", "a,b", "a-", "<no value>", "a\n", nil, strings.Repeat("v", 64)})
}

func (d *specDrawer) labels() any { return d.object(d.key(), d.value(), d.key(), d.value()) }

func (d *specDrawer) weight() any {
	return d.pick(choices{1, 50, 100}, choices{0, -1, 101, 1<<32 + 1, "50"})
}

func (d *specDrawer) expression(operators ...any) func() any {
	return func() any {
		operator := d.pick(operators, choices{"in", "Equals", "", "Gt"})
		values := d.list(d.value)
		if (operator == "Exists" || operator == "DoesNotExist") != d.isOdd() {
			values = nil
		}
		return d.object("key", d.key(), "operator", operator, "values", values)
	}
}

func (d *specDrawer) nodeTerm() any {
	field := func() any {
		name := d.pick(choices{"node-1", "a.b"}, choices{"", "Node", "a_b", strings.Repeat("n", 254)})
		return d.object("key", d.pick(choices{"metadata.name"}, choices{"metadata.uid", "pool"}),
			"operator", d.pick(choices{"In", "NotIn"}, choices{"Exists", "Gt"}),
			"values", d.pick(choices{choices{name}}, choices{nil, choices{name, "b"}}))
	}
	return d.object(
		"matchExpressions", d.list(d.expression("In", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")),
		"matchFields", d.sometimes(3, func() any { return d.list(field) }))
}

func (d *specDrawer) nodeAffinity() any {
	if d.IntN(2) == 0 {
		return d.object(schema.RequiredKey, d.object("nodeSelectorTerms", d.list(d.nodeTerm)))
	}
	return d.object(schema.PreferredKey, d.list(func() any { return d.object("weight", d.weight(), "preference", d.nodeTerm()) }))
}

func (d *specDrawer) selector() any {
	return d.object("matchLabels", d.sometimes(2, d.labels),
		"matchExpressions", d.sometimes(2, func() any { return d.list(d.expression("In", "NotIn", "Exists", "DoesNotExist")) }))
}

func (d *specDrawer) keys() any { return d.list(d.key) }

func (d *specDrawer) podTerm() any {
	namespace := func() any { return d.pick(choices{"default", "a-1"}, choices{"*", "", "A", "a.b"}) }
	return d.object("labelSelector", d.selector(), "topologyKey", d.key(),
		"namespaces", d.sometimes(3, func() any { return d.list(namespace) }), "namespaceSelector", d.sometimes(5, d.selector),
		"matchLabelKeys", d.sometimes(3, d.keys), "mismatchLabelKeys", d.sometimes(4, d.keys))
}

func (d *specDrawer) podAffinity() any {
	if d.IntN(2) == 0 {
		return d.object(schema.RequiredKey, d.list(d.podTerm))
	}
	return d.object(schema.PreferredKey, d.list(func() any { return d.object("weight", d.weight(), "podAffinityTerm", d.podTerm()) }))
}

func (d *specDrawer) toleration() any {
	operator, value := d.pick(choices{nil, "", "Equal", "Exists"}, choices{"exists", "In"}), d.value()
	if operator == "Exists" && !d.isOdd() {
		value = nil
	}
	return d.object("key", d.pick(choices{d.key()}, choices{nil, ""}), "operator", operator, "value", value,
		"effect", d.pick(choices{nil, "", "NoSchedule", "PreferNoSchedule", "NoExecute", "NoExecute"}, choices{"noSchedule", "NoScheduleNoAdmit"}),
		"tolerationSeconds", d.pick(choices{nil}, choices{0, -5, 300, 1 << 40}))
}

func (d *specDrawer) spread() any {
	policy := func() any { return d.pick(choices{nil, "Honor", "Ignore"}, choices{"", "honor"}) }
	return d.object("maxSkew", d.pick(choices{1, 2, 1<<31 - 1}, choices{0, -1, 1 << 31}), "topologyKey", d.key(),
		"whenUnsatisfiable", d.pick(choices{"DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"}, choices{"", "Never"}),
		"minDomains", d.pick(choices{nil, nil, nil, 3}, choices{0, -1, 1<<32 + 1}), "labelSelector", d.selector(),
		"matchLabelKeys", d.sometimes(2, d.keys), "nodeAffinityPolicy", policy(), "nodeTaintsPolicy", policy())
}
