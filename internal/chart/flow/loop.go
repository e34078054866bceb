package flow

import (
	"slices"
	"text/template/parse"
)

func (w *walker) loop(node *parse.RangeNode, dot value) value {
	over := w.commands(node.Pipe, dot)
	w.note(over, read{how: Ranged})
	outer := w.jumps
	w.jumps = nil
	var arms []arm
	var others value
	for _, a := range over {
		switch {
		case a.isRaw(list) && a.object.isOrdered() && len(a.object.entries) <= maxWords:
			arms = append(arms, arm{a.when, func() value { return w.unroll(node, a.object, dot) }})
		default:
			others = append(others, a)
		}
	}
	if len(others) > 0 {
		some := others.truth()
		if len(arms) > 0 {
			some = and(some, opaque)
		}
		arms = append(arms,
			arm{some, func() value { return w.repeat(node, others) }},
			arm{not(some), func() value { return w.list(node.ElseList, dot) }})
	}
	printed := w.fork(arms...)
	w.jumps = outer
	return printed
}

// unroll walks the body once for each item, so that a path built key by key is followed.
func (w *walker) unroll(node *parse.RangeNode, items *object, dot value) value {
	if len(items.entries) == 0 {
		return w.list(node.ElseList, dot)
	}
	var parts []value
	for _, item := range items.entries {
		parts = append(parts, w.turn(node, value{{kind: number, text: item.name}}, item.value))
	}
	if w.frame.prints {
		return nil
	}
	if len(w.jumps) > 0 {
		return w.madeFrom(Passed, parts...)
	}
	return w.concat(parts)
}

func (w *walker) turn(node *parse.RangeNode, name, item value) value {
	declared := len(w.variables)
	for i, variable := range node.Pipe.Decl {
		if i == len(node.Pipe.Decl)-1 {
			w.bind(variable, item, node.Pipe.IsAssign)
		} else {
			w.bind(variable, name, node.Pipe.IsAssign)
		}
	}
	printed := w.list(node.List, item)
	w.variables = w.variables[:declared]
	for _, jump := range w.jumps {
		w.admit(jump)
	}
	return printed
}

// admit adds the possibilities of another state to the variables.
func (w *walker) admit(other []entry) {
	for n := range min(len(w.variables), len(other)) {
		if w.spend(1) && !isSame(w.variables[n].value, other[n].value) {
			w.assign(n, either(w.variables[n].value, other[n].value))
		}
	}
}

// repeat walks the body for any item, and again while a turn leaves something new for the next.
func (w *walker) repeat(node *parse.RangeNode, over value) value {
	name, item := w.names(over), w.items(over)
	defer func(was bool) { w.unordered = was }(w.unordered)
	w.unordered = true
	start, born, changes := w.variables, w.objects, len(w.changed)
	result := w.text("")
	var known map[atom]bool
	for pass := range 3 {
		before := w.variables
		if printed := w.turn(node, name, item); !printed.isEmpty() {
			result = w.madeFrom(Passed, result, printed)
		}
		w.admit(before)
		objects := slices.DeleteFunc(slices.Compact(slices.Clone(w.changed[changes:])), func(o *object) bool { return o.born > born })
		gained := w.gains(start, objects, &known)
		if len(gained) == 0 && (pass > 0 || len(objects) == 0 && !w.assignedSince(start)) {
			break
		}
		if pass > 0 {
			w.widen(start, objects, gained)
		}
	}
	return result
}

func (w *walker) assignedSince(start []entry) bool {
	return !slices.EqualFunc(start, w.variables, func(a, b entry) bool { return isSame(a.value, b.value) })
}

// gains gives the atoms, not yet known, in the variables and objects that a loop has changed.
func (w *walker) gains(start []entry, objects []*object, known *map[atom]bool) (gained value) {
	add := func(a atom) {
		if a = (atom{kind: a.kind, key: a.key, text: a.text}); !(*known)[a] {
			if *known == nil {
				*known = map[atom]bool{}
			}
			(*known)[a], gained = true, append(gained, a)
		}
	}
	for n, variable := range w.variables {
		if !isSame(variable.value, start[n].value) {
			w.leaves(variable.value, add)
		}
	}
	for _, o := range objects {
		w.leaves(value{{kind: mapping, object: o}}, add)
	}
	return gained
}

// widen ends a loop that keeps finding more: the keys that it reached count whole, and what it changes may be anything.
func (w *walker) widen(start []entry, objects []*object, gained value) {
	w.consume(gained)
	for n := range w.variables {
		if v := w.variables[n].value; !isSame(v, start[n].value) {
			w.assign(n, either(v, anything()))
		}
	}
	for _, o := range objects {
		o.rest = either(o.rest, anything())
	}
}
