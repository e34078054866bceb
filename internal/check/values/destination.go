package values

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// closeness says how evidently a key is the one that was meant.
type closeness int

const (
	// respelt differs only in case, punctuation, dots, a wrapper, an alias or the last key.
	respelt closeness = iota
	// below is further down in the same component.
	below
	// mistyped differs by a slip in one key on the way.
	mistyped
	unrelated
)

// destination is a key under which the chart may read a setting.
type destination struct {
	path manifest.Path
	closeness
}

// redirect names the keys that the chart does read, and offers to move a setting there if only one can be meant.
// It reports whether the setting's own key is a slip for one of them.
func (c *checker) redirect(v *verdict, s setting.Setting, i *issue) bool {
	if !c.maySearch() {
		return false
	}
	working := c.working(v, s, c.destinations(s))
	if entries := manifest.Entries(s.Node); len(working) == 0 && len(entries) == 1 && schema.RoleOfKey(entries[0].Name) != schema.NoRole {
		// Some charts take each kind of affinity under a key of its own.
		s = setting.New(s.Path.Key(entries[0].Name), schema.RoleOfKey(entries[0].Name), entries[0].Value)
		working = c.working(v, s, c.destinations(s))
	}
	if len(working) == 0 {
		i.Advice = cmp.Or(i.Advice, "No key of this chart was found that takes it; a post-renderer or a Kustomize patch can add it.")
		return false
	}
	best := working[0].closeness
	var paths []manifest.Path
	for _, d := range working {
		if d.closeness == best {
			paths = append(paths, d.path)
		}
	}
	i.Advice = finding.Sentences(i.Advice, "The chart reads "+finding.Enumerate(manifest.Strings(paths), "and")+".")
	if to := paths[0]; len(paths) == 1 && (best <= below || len(working) == 1 && (best == mistyped || isWithin(s.Path, to) || len(v.workloads()) == 1)) {
		i.offer(c.proveMove(v, s, to))
	}
	return (best == respelt || best == mistyped) && prefixOf(s) == ""
}

func (c *checker) proveMove(v *verdict, s setting.Setting, to manifest.Path) *remedy {
	moved := move(s.Path, to)
	if !s.IsNative() {
		return c.prove(v, func(after *verdict) bool { return !after.failed() && after.scheduling() != v.scheduling() }, moved)
	}
	other := asText
	if s.IsText() {
		other = asStructure
	}
	return c.prove(v, func(after *verdict) bool { return c.delivers(after, to) && !c.missesOwnPods(after, s, to) },
		moved, moved.then(c.reshape(to, keepForm, false)), moved.then(c.reshape(to, other, false)),
		moved.then(c.reshape(to, keepForm, true)), moved.then(c.reshape(to, other, true)))
}

// missesOwnPods reports whether a setting, once moved, leaves out the pods that its old key spoke of.
func (c *checker) missesOwnPods(after *verdict, s setting.Setting, to manifest.Path) bool {
	_, n := manifest.At(after.stack.Tree, to)
	blocks := after.holding(setting.New(to, s.Role, n))
	if len(blocks) == 0 {
		return false // It arrives in another shape.
	}
	component := cmp.Or(prefixOf(s), s.Path.Parent().LastKey())
	own := slices.DeleteFunc(after.workloads(), func(d *document) bool { return !isNamedFor(d, component) })
	if scope := c.chart.scopeOf(s.Path); len(own) == 0 && len(s.Path) == len(scope.Keys)+1 {
		own = slices.DeleteFunc(after.workloads(), func(d *document) bool { return !slices.Equal(c.chart.scopeHolding(d.Template).Keys, scope.Keys) })
	}
	return len(own) > 0 && !slices.ContainsFunc(blocks, func(b block) bool { return slices.Contains(own, b.document) })
}

// prefixOf gives the word in front of a block's name, as in workerAffinity.
func prefixOf(s setting.Setting) string {
	key := s.Path.LastKey()
	if prefix, found := strings.CutSuffix(suggest.Fold(key[strings.LastIndexByte(key, '.')+1:]), suggest.Fold(s.Role.Key())); found {
		return prefix
	}
	return ""
}

func move(from, to manifest.Path) attempt {
	return func(stack *layer.Stack) (p proposal, err error) {
		p = proposal{safety: finding.Unsafe, description: fmt.Sprintf("move %s to %s", spell(from), spell(to))}
		// With several sources, the first move would leave the others to fill the old key and clash at the new.
		parts := stack.Parts(from)
		if len(parts) != 1 {
			return p, errNoReading
		}
		p.stack, err = stack.Move(parts[0], to)
		return p, err
	}
}

// destinations lists the keys worth trying for a setting, the closest first.
func (c *checker) destinations(s setting.Setting) []destination {
	const most = 64
	var found []destination
	add := func(path manifest.Path, least closeness) {
		fits := len(path) > 0 && setting.RoleOf(path.LastKey()) == s.Role && !slices.Equal(path, s.Path) && c.canHold(s, path)
		if fits && !slices.ContainsFunc(found, func(d destination) bool { return slices.Equal(d.path, path) }) {
			near := min(least, closenessOf(s.Path, path))
			if near == mistyped && c.chart.reads(s.Path.Parent()) {
				near = unrelated // A component that the chart has is no slip for another.
			}
			found = append(found, destination{path, near})
		}
	}
	for _, path := range c.respellings(s) {
		add(path, respelt)
	}
	for _, path := range c.chart.schedulingKeys() {
		if setting.RoleOf(path.LastKey()) == schema.Affinity && s.Role.IsKindOfAffinity() && s.IsNative() {
			path = path.Key(s.Role.Key())
		}
		add(path, unrelated)
	}
	slices.SortStableFunc(found, func(a, b destination) int { return cmp.Compare(a.closeness, b.closeness) })
	return found[:min(len(found), most)]
}

// canHold keeps a rule away from a preset, a preset from a rule, and any value from below a scalar.
func (c *checker) canHold(s setting.Setting, path manifest.Path) bool {
	for n := 1; n < len(path); n++ {
		own, _ := lookUp(c.chart.defaults, path[:n])
		if _, isMapping := own.(render.Values); path[n].IsIndex() || own != nil && !isMapping {
			return false
		}
	}
	if !s.IsNative() && (s.Shape != nil || s.IsWord()) {
		return c.chart.declares(path) && (s.IsWord() == c.isPreset(path)) && (s.IsWord() || !manifest.IsEmpty(c.chart.defaultAt(path)))
	}
	return !c.isPreset(path) && !strings.HasSuffix(path.LastKey(), "Preset")
}

// respellings gives the keys that a setting's own key becomes once a common slip is undone.
func (c *checker) respellings(s setting.Setting) []manifest.Path {
	var split manifest.Path
	for _, step := range s.Path {
		if isDotted(step) {
			split = split.Key(strings.Split(step.Key, ".")...)
		} else {
			split = append(split, step)
		}
	}
	paths := []manifest.Path{split, split.Parent().Key(s.Role.Key())}
	for rest := split; len(rest) > 1 && slices.Contains([]string{"spec", "values", suggest.Fold(c.Chart.Name())}, suggest.Fold(rest[0].Key)); {
		if c.chart.declares(rest[:1]) {
			break
		}
		rest = rest[1:]
		paths = append(paths, rest)
	}
	for _, scope := range c.chart.scopes[1:] {
		// An alias hides the subchart's name.
		if depth := len(scope.Keys); len(split) > depth && suggest.Fold(split[depth-1].Key) == suggest.Fold(scope.Name) {
			paths = append(paths, manifest.Keys(scope.Keys...).Join(split[depth:]))
		}
	}
	return paths
}

// schedulingKeys lists the keys about scheduling that the chart declares or that its templates name.
func (o *outline) schedulingKeys() []manifest.Path {
	var paths []manifest.Path
	for _, s := range o.declared() {
		paths = append(paths, s.Path)
	}
	for _, scope := range o.scopes {
		var text strings.Builder
		for _, template := range o.visibleTo(scope) {
			for line := range strings.Lines(string(template.Data)) {
				if schema.MayNameBlock([]byte(line), "") {
					text.WriteString(line)
				}
			}
		}
		for _, path := range valuesIn(text.String()) {
			if isGlobal(path[0]) {
				paths = append(paths, path)
			} else {
				paths = append(paths, manifest.Keys(scope.Keys...).Join(path))
			}
		}
	}
	// A subchart's copy of a global is no key of its own.
	return slices.DeleteFunc(paths, func(path manifest.Path) bool { return slices.IndexFunc(path, isGlobal) > 0 })
}

// mostSlips is how far the keys on a path may be from the chart's, taken together, and still be mistyped.
const mostSlips = 2

func closenessOf(from, to manifest.Path) closeness {
	if to.HasPrefix(from.Parent()) {
		if rest := to[len(from)-1:]; len(rest) == 1 || len(rest) == 2 && schema.RoleOfKey(rest[0].Key) == schema.Affinity {
			return respelt
		} else if len(from) > 1 {
			return below
		}
	}
	if len(from) != len(to) {
		return unrelated
	}
	distance := 0
	for n := range from.Parent() {
		distance += keyDistance(suggest.Fold(from[n].Key), suggest.Fold(to[n].Key))
	}
	switch {
	case distance == 0:
		return respelt
	case distance <= mostSlips:
		return mistyped
	default:
		return unrelated
	}
}

// keyDistance counts the slips between two keys. A short name for a subchart, such as pushgateway
// for prometheus-pushgateway, is one.
func keyDistance(given, known string) int {
	const telling = 5
	if given != known && len(given) >= telling && (strings.HasSuffix(known, given) || strings.HasPrefix(known, given)) {
		return 1
	}
	if slips, near := suggest.Slips(given, known, mostSlips); near {
		return slips
	}
	return mostSlips + 1
}

// isWithin reports whether one path is another with levels left out, so that it names no other component.
func isWithin(short, long manifest.Path) bool {
	rest := short.Parent()
	for _, step := range long {
		if len(rest) > 0 && suggest.Fold(rest[0].Key) == suggest.Fold(step.Key) {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

// working keeps the destinations from which a value reaches a scheduling field.
func (c *checker) working(v *verdict, s setting.Setting, destinations []destination) []destination {
	if s.IsWord() {
		// A word cannot carry a marker.
		return slices.DeleteFunc(destinations, func(d destination) bool { return c.switchedOff(v, d.path, 0) != nil })
	}
	samples := func(destinations []destination, asText bool) []setting.Setting {
		var settings []setting.Setting
		for _, d := range destinations {
			value := s.Node
			if s.IsNative() || s.Shape == nil {
				value = c.sampleFor(d.path, s.Role, asText)
			}
			settings = append(settings, setting.New(d.path, s.Role, value))
		}
		return settings
	}
	values := v.stack.Without([]manifest.Path{s.Path}).Values
	trails := c.follow(values, samples(destinations, false))
	find := func(d destination) int {
		return slices.IndexFunc(trails, func(t trail) bool { return slices.Equal(t.Path, d.path) })
	}
	refused := slices.DeleteFunc(slices.Clone(destinations), func(d destination) bool { return find(d) >= 0 })
	trails = append(trails, c.follow(values, samples(refused, true))...)
	return slices.DeleteFunc(destinations, func(d destination) bool {
		at := find(d)
		return at < 0 || len(trails[at].arrived) == 0 || s.IsNative() && len(trails[at].blocks) == 0
	})
}

// sampleFor gives a valid value for a key, as a string if that is what the chart's default is.
func (c *checker) sampleFor(path manifest.Path, role schema.Role, asText bool) *manifest.Node {
	sample := setting.Sample(role, c.markers.Next())
	if asText != (manifest.TypeOf(c.chart.defaultAt(path)) == manifest.String) {
		return manifest.NewLiteral(manifest.Format(sample))
	}
	return sample
}
