package values

import (
	"errors"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/repair"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

var errNoReading = errors.New("the value has no single repair")

// mend looks for the edit of the value at a path that ends all the faults charged to it.
func (c *checker) mend(v *verdict, path manifest.Path, charges []charge) *remedy {
	var own []fault
	var leafByLeaf attempt
	evaluate := false
	for _, ch := range charges {
		if ch.culprit != nil && ch.culprit.path.HasPrefix(path) {
			if !slices.ContainsFunc(own, func(f fault) bool { return slices.Equal(f.Path, ch.Path) }) {
				leafByLeaf = leafByLeaf.then(retype(ch.culprit.path, finding.Safe))
			}
			own = append(own, ch.fault)
			evaluate = evaluate || strings.Contains(ch.Path.String()+string(manifest.JSON(ch.document.at(ch.Path))), "{{")
		}
	}
	if !evaluate && !slices.ContainsFunc(own, func(f fault) bool { return f.Fix != nil || f.Class.IsShape() }) {
		return nil
	}
	ends := func(after *verdict) bool {
		return !after.failed() && !slices.ContainsFunc(own, func(f fault) bool { return f.Class.IsShape() && after.has(f.id()) })
	}
	s, inSetting := v.settingAt(path)
	if !inSetting {
		return c.prove(v, ends, retype(path, finding.Unsafe))
	}
	if slices.ContainsFunc(own, func(f fault) bool { return c.isStray(s, f) }) {
		return c.moveOut(v, s)
	}
	if c.clearsDefault(s) {
		return nil
	}
	attempts := []attempt{c.reshape(path, keepForm, evaluate)}
	if slices.ContainsFunc(own, func(f fault) bool { return isPrintedAsText(s, f) }) {
		attempts = []attempt{c.reshape(path, asStructure, evaluate)}
	} else if !s.IsText() && !evaluate {
		attempts = append(attempts, c.reshape(path, asText, false))
	}
	// In a chart's own format, only the render says what type a leaf must have.
	if !s.IsText() && len(v.holding(s)) == 0 {
		attempts = append(attempts, leafByLeaf)
	}
	return c.prove(v, func(after *verdict) bool {
		// What moved out from under the key must arrive too. An alias may have changed settings elsewhere.
		changed := slices.DeleteFunc(after.changedSince(v), func(other manifest.Path) bool { return !slices.Equal(other.Parent(), path.Parent()) })
		return ends(after) && len(changed) > 0 && c.deliversAll(after, changed)
	}, attempts...)
}

// clearsDefault reports whether a setting has "" or "{}" where the chart has a default mapping, which {} would bring back.
func (c *checker) clearsDefault(s setting.Setting) (clears bool) {
	manifest.Walk(s.Node, func(n *manifest.Node, path manifest.Path) {
		if manifest.TypeOf(n) == manifest.String && slices.Contains([]string{"", "{}"}, strings.TrimSpace(manifest.Text(n))) {
			clears = clears || len(manifest.Entries(c.chart.defaultAt(s.Path.Join(path)))) > 0
		}
	})
	return clears
}

// form says whether a setting is to be given as YAML or as a string of YAML.
type form int

const (
	keepForm form = iota
	asStructure
	asText
)

// rewriting is one part of a setting on its way to a new value.
type rewriting struct {
	// entries holds the value under its key, and any part of it that belongs beside it.
	entries []manifest.Entry
	steps   []string
	unsafe  bool
}

// reshape gives the attempt that makes each part of a setting fit its schema.
func (c *checker) reshape(path manifest.Path, to form, evaluate bool) attempt {
	return func(stack *layer.Stack) (proposal, error) {
		p := proposal{stack: stack, safety: finding.Safe}
		var steps []string
		for n := range stack.Parts(path) {
			parts := p.stack.Parts(path)
			if n >= len(parts) {
				break
			}
			next, r, err := c.reshapePart(p.stack, parts[n], to, evaluate)
			// The fault may be in another part, and a part that later sources hide is best left alone. The render decides.
			if errors.Is(err, errNoChange) || errors.Is(err, layer.ErrReadOnly) || err == nil && manifest.Equal(next.Tree, p.stack.Tree) {
				continue
			} else if err != nil {
				return p, err
			}
			p.stack, steps = next, append(steps, r.steps...)
			if len(r.entries) > 0 {
				p.candidate += manifest.Format(manifest.NewMapping(r.entries...))
			}
			if r.unsafe {
				p.safety = finding.Unsafe
			}
		}
		if len(steps) == 0 {
			return p, errNoChange
		}
		p.description = strings.Join(slices.Compact(steps), "; ")
		return p, nil
	}
}

func (c *checker) reshapePart(stack *layer.Stack, part layer.Part, to form, evaluate bool) (*layer.Stack, rewriting, error) {
	role := setting.RoleOf(part.Path.LastKey())
	if part.IsAssignment() {
		return quoteAssignment(stack, part, role)
	}
	var r rewriting
	var err error
	value := manifest.Resolve(part.Node)
	if strings.Contains(string(manifest.JSON(value)), "{{") && (evaluate || to == asStructure) {
		if value, err = c.settleExpressions(stack, part, evaluate, &r); err != nil {
			return nil, r, err
		}
		if to == asStructure {
			// Once the string in the file is YAML, its lines can stay as they are.
			if stack, err = stack.Replace(part, value); err != nil {
				return nil, r, err
			}
			part, _ = stack.Origin(part.Path)
			value = manifest.Resolve(part.Node)
		}
	}
	isText := manifest.TypeOf(value) == manifest.String
	switch {
	case isText && to == asStructure:
		r.parse(value, role)
	case isText:
		err = r.fitInside(value, role)
	case to == asText:
		err = r.stringify(part, role)
	default:
		r.fit(value, role)
	}
	if err != nil {
		return nil, r, err
	}
	if len(r.steps) == 0 {
		return nil, r, errNoChange
	}
	for i := range r.entries {
		if r.entries[i].Name == role.Key() {
			r.entries[i].Name = part.Path.LastKey()
		}
	}
	stack, err = stack.Spread(part, r.entries)
	return stack, r, err
}

// settleExpressions writes out the {{ }} in a part, or quotes those in its string for the chart to evaluate.
func (c *checker) settleExpressions(stack *layer.Stack, part layer.Part, evaluate bool, r *rewriting) (*manifest.Node, error) {
	value := manifest.Resolve(part.Node)
	if evaluate {
		r.steps = append(r.steps, "write out what the {{ }} stands for in release "+c.Name)
		return c.evaluate(stack, part.Path, value)
	}
	quoted, err := layer.QuoteExpressions(manifest.Text(value))
	return withText(value, quoted), err
}

// fit repairs a value as if it stood in a pod spec, so that a block indented under its neighbour can move out.
func (r *rewriting) fit(value *manifest.Node, role schema.Role) {
	fields := map[string]*schema.Type{role.Key(): schema.Block(role)}
	for other := schema.Affinity; other <= schema.Spread; other++ {
		if role.IsPodField() && other.IsPodField() {
			fields[other.Key()] = schema.Block(other)
		}
	}
	accept := func(found *repair.Repair) bool {
		if found.Tier == repair.Suggestion || len(found.Readings) != 1 {
			return false // It may be a variable or the chart's own format: the render decides.
		}
		r.steps, r.unsafe = append(r.steps, found.Readings[0].Steps...), r.unsafe || found.Tier == repair.Unsafe
		return true
	}
	holder := manifest.NewMapping(manifest.Entry{Name: role.Key(), Value: value})
	_, holder = repair.Plan(holder, schema.Corridor(fields), repair.Options{Values: true, Accept: accept})
	for _, entry := range manifest.Entries(holder) {
		// A key that the repair emptied would be null, and remove the chart's default.
		if !manifest.IsEmpty(entry.Value) || len(manifest.Entries(holder)) == 1 {
			r.entries = append(r.entries, manifest.Entry{Name: entry.Name, Value: entry.Value})
		}
	}
}

func (r *rewriting) parse(text *manifest.Node, role schema.Role) {
	// What is not YAML may be something else that the repair engine reads.
	if value, err := manifest.ParseString(text); err == nil && setting.IsCollection(value) {
		r.steps, text = append(r.steps, "write the string as "+manifest.TypeOf(value).String()), value
	}
	r.fit(text, role)
}

// fitInside repairs the YAML in a string, and leaves it a string with its expressions.
func (r *rewriting) fitInside(text *manifest.Node, role schema.Role) error {
	mask := setting.NewMask(manifest.Text(text))
	document, root := mask.Parse()
	if !setting.IsCollection(root) {
		return errNoReading
	}
	r.fit(root, role)
	if len(r.entries) != 1 || r.entries[0].Name != role.Key() {
		return errNoReading
	}
	edits, err := document.Splice(root, r.entries[0].Value)
	if err != nil {
		return err
	}
	changed, err := document.File.Apply(edits)
	r.entries[0].Value = withText(text, mask.Restore(string(changed)))
	return err
}

func (r *rewriting) stringify(part layer.Part, role schema.Role) error {
	err := r.fitInside(manifest.NewLiteral(part.Block()), role)
	r.steps = append(r.steps, `write it as a string, with "|"`)
	return err
}

// withText gives a string with other content, in the same style where that can hold it.
func withText(old *manifest.Node, text string) *manifest.Node {
	if strings.Contains(text, "\n") {
		return manifest.PlacedAt(manifest.NewLiteral(text), old)
	}
	return manifest.PlacedAt(manifest.NewString(text), old)
}

// quoteAssignment makes a label of a value that an assignment typed as a number or a boolean.
func quoteAssignment(stack *layer.Stack, part layer.Part, role schema.Role) (*layer.Stack, rewriting, error) {
	for _, leaf := range setting.New(nil, role, part.Node).Labels() {
		if _, n := manifest.At(part.Node, leaf); manifest.TypeOf(n) != manifest.String {
			next, err := stack.Replace(part, manifest.NewString(manifest.Text(n)))
			return next, rewriting{steps: []string{"put quotes inside the value, so that Flux takes it as a string"}}, err
		}
	}
	return nil, rewriting{}, errNoChange
}

// retype gives the attempt for a value with no schema of its own: it quotes a scalar, or reads the YAML in a string.
func retype(path manifest.Path, safety finding.Safety) attempt {
	return func(stack *layer.Stack) (p proposal, err error) {
		part, ok := stack.Origin(path)
		if !ok || !manifest.TypeOf(part.Node).IsScalar() {
			return p, errNoReading
		}
		value := manifest.NewString(manifest.Text(part.Node))
		p.safety, p.description = safety, "put the value in quotes"
		if manifest.TypeOf(part.Node) == manifest.String {
			if value, _ = manifest.ParseString(part.Node); value == nil || manifest.TypeOf(value) == manifest.String {
				return p, errNoReading
			}
			p.description = "write the string as " + manifest.TypeOf(value).String()
		}
		p.stack, err = stack.Replace(part, value)
		return p, err
	}
}
