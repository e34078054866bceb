package fix

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// Failing is a value that keeps a chart from rendering.
type Failing struct {
	Path manifest.Path
	// WantsString is set if the chart takes any value there, as long as it is written as a string.
	WantsString bool
	// Wanted is the type that the chart has in mind, if the value is known to have another.
	Wanted manifest.Type
}

// MendFailure finds an edit for each failing value, and claims that they work together: none does alone.
func MendFailure(v *rendered.Result, failing []Failing) *Claim {
	all := make([]*choice, len(failing))
	for i, f := range failing {
		all[i] = choiceFor(v, f)
	}
	if len(all) == 0 || !choose(v, all, nil) {
		return nil
	}
	return NewClaim(func(after *Trial) bool { return allWork(after.Result, all) }, together(all))
}

// choice holds the edits of a failing value that are not yet ruled out, and the key that it has after them.
type choice struct {
	path, target manifest.Path
	attempts     []Attempt
	isSetting    bool
}

func choiceFor(v *rendered.Result, f Failing) *choice {
	s, isSetting := v.SettingAt(f.Path)
	c := &choice{path: f.Path, target: f.Path, isSetting: isSetting}
	switch {
	case !isSetting && f.WantsString:
		c.attempts = []Attempt{stringify(f.Path), Retype(f.Path, finding.Unsafe)}
	case !isSetting:
		if part, ok := v.Stack.Origin(f.Path); ok && CanRetype(part.Node, f.Wanted) {
			c.attempts = []Attempt{Retype(f.Path, finding.Unsafe)}
		}
	case s.IsNative() && v.Usage.IsPreset(s.Path) && !f.WantsString:
		c.target = s.Path.Parent().Key(schema.Affinity.Key(), s.Role.Key())
		if s.Path.Parent().LastKey() != schema.Affinity.Key() && v.Usage.Declares(c.target.Parent()) {
			c.attempts = []Attempt{Move(s.Path, c.target)}
		}
	case s.IsText():
		c.attempts = []Attempt{Reshape(v.Renderer, s.Path, KeepForm, false), Reshape(v.Renderer, s.Path, asStructure, false), Reshape(v.Renderer, s.Path, asStructure, true)}
	case f.WantsString:
		c.attempts = []Attempt{Reshape(v.Renderer, s.Path, asText, false)}
	default:
		c.attempts = []Attempt{Reshape(v.Renderer, s.Path, KeepForm, false), Reshape(v.Renderer, s.Path, asText, false)}
	}
	// What cannot be written needs no render to rule it out.
	draft := v.Stack.Draft()
	c.attempts = slices.DeleteFunc(c.attempts, func(try Attempt) bool {
		_, err := try(draft)
		return err != nil
	})
	return c
}

// CanRetype reports whether Retype gives a scalar, as it is written, the type that is wanted.
func CanRetype(n *manifest.Node, wanted manifest.Type) bool {
	if manifest.TypeOf(n) != manifest.String {
		// Quotes around a switch would only lead the chart another way.
		return wanted == manifest.String && manifest.TypeOf(n).IsScalar() && !slices.Contains([]string{"true", "false", "0"}, manifest.Text(n))
	}
	parsed, _ := manifest.ParseString(n)
	if setting.IsCollection(parsed) {
		return wanted == manifest.Mapping || wanted == manifest.List
	}
	return keepsSpelling(parsed) && manifest.TypeOf(parsed).IsLike(wanted)
}

// choose drops attempts until the first of each choice works, with the other failing values taken out.
// It tries all in one render, and apart only if they fail together.
func choose(v *rendered.Result, choices, others []*choice) bool {
	if slices.ContainsFunc(choices, func(c *choice) bool { return len(c.attempts) == 0 }) {
		return false
	}
	if !slices.ContainsFunc(choices, func(c *choice) bool { return len(c.attempts) > 1 }) || workWithout(v, choices, others) {
		return true // With nothing left to choose, the proof decides.
	}
	if len(choices) == 1 {
		choices[0].attempts = choices[0].attempts[1:]
		return choose(v, choices, others)
	}
	first, second := choices[:len(choices)/2], choices[len(choices)/2:]
	return choose(v, first, slices.Concat(others, second)) && choose(v, second, slices.Concat(others, first))
}

func workWithout(v *rendered.Result, choices, others []*choice) bool {
	p, err := together(choices)(v.Stack)
	if err != nil {
		return false
	}
	stack, err := p.Stack.Commit()
	if err != nil {
		return false
	}
	paths := make([]manifest.Path, len(others))
	for i, c := range others {
		paths[i] = c.path
	}
	after, err := v.Check(stack.Without(paths))
	return err == nil && allWork(after, choices)
}

// together gives the attempt that makes the first edit of each choice.
func together(choices []*choice) Attempt {
	return func(stack *layer.Stack) (Proposal, error) {
		all := Proposal{Stack: stack, Safety: finding.Safe}
		if len(choices) > few {
			all.Stack = stack.Draft()
		}
		for _, c := range choices {
			p, err := c.attempts[0](all.Stack)
			if err != nil {
				return p, err
			}
			all.Stack, all.isHard = p.Stack, all.isHard || p.isHard
			for _, step := range p.Steps {
				if !slices.Contains(all.Steps, step) {
					all.Steps = append(all.Steps, step)
				}
			}
			if p.Safety != finding.Safe {
				all.Safety = p.Safety
			}
			if len(choices) <= few {
				all.Candidate += p.Candidate
			}
		}
		return all, nil
	}
}

func allWork(after *rendered.Result, choices []*choice) bool {
	return !after.Failed() && !slices.ContainsFunc(choices, func(c *choice) bool {
		if c.isSetting {
			return !Delivers(after, c.target)
		}
		return arrivesMisshapen(after, c.target)
	})
}

// arrivesMisshapen reports whether a value with no schema of its own is rendered where its type or its keys are refused.
func arrivesMisshapen(v *rendered.Result, path manifest.Path) bool {
	_, n := manifest.At(v.Stack.Tree, path)
	if shape := setting.New(nil, schema.NoRole, n).Shape; shape != nil {
		n = shape
	}
	return slices.ContainsFunc(v.Faults, func(f rendered.Fault) bool {
		if f.Document == nil || !f.Class.IsShape() {
			return false
		}
		for at := f.Path; len(at) > 0; at = at.Parent() {
			if setting.Holds(f.Document.At(at), n) {
				return true
			}
		}
		return false
	})
}

// stringify gives the attempt that writes a mapping or a list as a "|" string of the same lines.
func stringify(path manifest.Path) Attempt {
	return func(stack *layer.Stack) (p Proposal, err error) {
		// Strings are not merged, so the last would replace the others.
		parts := stack.Parts(path)
		if len(parts) != 1 || !setting.IsCollection(parts[0].Node) {
			return p, errNoReading
		}
		p = Proposal{Safety: finding.Unsafe, Steps: []string{writeAsString}}
		if setting.HasExpression(parts[0].Block()) {
			p.Steps = []string{writeAsString + ", in which a chart that uses tpl then evaluates each {{ }}"}
		}
		p.Stack, err = stack.Replace(parts[0], manifest.NewLiteral(parts[0].Block()))
		return p, err
	}
}
