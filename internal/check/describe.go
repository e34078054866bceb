package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/repair"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// describe puts a fault of shape into words, and names its rule.
func (o *object) describe(r *repair.Repair, faults []repair.Fault) (finding.Rule, finding.Finding) {
	fault := faults[0]
	rule, f := o.describeProblem(r, fault)
	if len(faults) > 1 {
		f = o.describeStrays(f, faults)
	}
	switch {
	case o.carriesValues():
		f.Effect = "The chart never gets these values, or the release fails."
	case fault.Assumed && !fault.Scheduling:
		f.Severity = finding.Warning
	case !o.versionKnown && o.anyVersion(acceptsMisfit(fault.Misfit)):
		f.Severity = finding.Warning
		f.Effect = fmt.Sprintf("Kubernetes %s no longer accepts this, but an older version does; give --kube-version to be sure.", schema.Newest)
	}
	return rule, f
}

func (o *object) describeProblem(r *repair.Repair, fault repair.Fault) (finding.Rule, finding.Finding) {
	switch fault.Problem {
	case schema.WrongType:
		return o.describeWrongType(fault)
	case schema.UnknownKey:
		return o.describeUnknownKey(fault)
	case schema.NotInEnum:
		return invalidValueRule(), finding.Finding{
			Message: fmt.Sprintf("%s cannot be %q", nameOf(fault.Path), finding.Clip(manifest.Text(fault.Value))),
			Effect:  o.rejection(fault.Assumed),
			Advice:  "Write one of " + strings.Join(slices.DeleteFunc(slices.Clone(fault.Type.Enum), func(v string) bool { return v == "" }), ", ") + ".",
		}
	case schema.RefusedNull:
		return nullFieldRule(), finding.Finding{
			Message: nameOf(fault.Path) + " is null, which its CRD does not allow",
			Effect:  "Server-side apply (Helm 4, Flux) refuses the object; Helm 3 drops the field.",
			Advice:  "Leave the key out. Do not write {}, which fails an upgrade too.",
		}
	case schema.DuplicateKey:
		return duplicateKeyRule(), describeDuplicate(r.Before, fault)
	case repair.LegacyAnnotation:
		f := finding.Finding{
			Message: "nothing reads the annotation " + fault.Path.LastKey(),
			Effect:  "Kubernetes accepts it in silence, and schedules the pods as if it were not there.",
		}
		f.Advise("Write the rule at", fault.Homes[0])
		return legacyAnnotationRule(), f
	default:
		return missingFieldRule(), finding.Finding{
			Message: fmt.Sprintf("%s has no %s", nameOf(fault.Path.Parent()), fault.Path.LastKey()),
			Effect:  o.rejection(fault.Assumed),
			Advice:  fmt.Sprintf("Give it its %s.", fault.Path.LastKey()),
		}
	}
}

func (o *object) describeWrongType(fault repair.Fault) (finding.Rule, finding.Finding) {
	found, wanted := manifest.TypeOf(fault.Value), fault.Type.Kind
	f := finding.Finding{
		Message: fmt.Sprintf("%s is %s, but must be %s", nameOf(fault.Path), found, wanted),
		Effect:  o.rejection(fault.Assumed),
		Advice:  "Write it as " + wanted.String() + ".",
	}
	text := manifest.Text(fault.Value)
	switch left, isResidue := residueIn(text, true); {
	case len(fault.Homes) > 0:
		f.Message = fmt.Sprintf("%s does not belong among the labels of %s", nameOf(fault.Path), nameOf(fault.Path.Parent()))
		f.Advise("Its place is", fault.Homes...)
		return misplacedKeyRule(), f
	case found.IsScalar() && wanted == schema.String:
		f.Advice = "Put the value in quotes."
	case isResidue:
		f.Advice = left.advice
	}
	if found != manifest.String || !repair.LooksLikeStructure(text) || wanted != schema.Object && wanted != schema.Map && wanted != schema.List {
		return WrongTypeRule(), f
	}
	switch {
	case strings.Contains(text, "{{"):
		f.Message += ", and the {{ }} in it was never evaluated"
		f.Advice = "Only the chart knows what the expressions stand for: run `helm affinity check CHART -f VALUES --release NAME`, or write them out in a " + strings.TrimPrefix(wanted.String(), "a ") + "."
	case strings.Contains(text, "map["):
		f.Message += "; this is Go's print-out of a value"
		f.Advice = "In the template, pass the value through toYaml and nindent."
	default:
		f.Advice = `Remove the "|" or the quotes, here or in the values that the chart passes to toYaml.`
	}
	return StringifiedRule(), f
}

func (o *object) describeUnknownKey(fault repair.Fault) (finding.Rule, finding.Finding) {
	key, parent := finding.Clip(fault.Path.LastKey()), nameOf(fault.Path.Parent())
	f := finding.Finding{Severity: finding.Warning, Effect: o.loss(fault, "it")}
	if fault.Scheduling && !manifest.IsEmpty(fault.Value) {
		f.Severity = finding.Error
	}
	switch {
	case o.someVersionHas(fault.Path):
		f.Message = fmt.Sprintf("%s has no field %s in Kubernetes %s", parent, key, o.version)
		f.Advice = "Remove it, or use a version of Kubernetes that has it."
	case fault.Meant != "":
		f.Message = fmt.Sprintf("%s has no field %s; it has %s", parent, key, fault.Meant)
		f.Advice = "Write " + fault.Meant + "."
		return misspeltKeyRule(), f
	case len(fault.Homes) > 0:
		f.Message = fmt.Sprintf("%s does not belong in %s", key, parent)
		f.Advise("Its place is", fault.Homes...)
		return misplacedKeyRule(), f
	default:
		f.Message = fmt.Sprintf("%s has no field %s", parent, key)
		f.Advice = legalKeys(o.shape.At(fault.Path.Parent()))
	}
	return unknownKeyRule(), f
}

// loss is the effect of a key, "it", or of several, "them", that the schema lacks.
func (o *object) loss(fault repair.Fault, keys string) string {
	if fault.Assumed {
		return "The operator of " + o.id.String() + " never sees " + keys + "."
	}
	return "Helm 3 installs " + o.id.String() + " without " + keys + "; Helm 4 and Flux refuse the release."
}

// describeStrays widens the finding of a misplaced key to the keys that went with it.
func (o *object) describeStrays(f finding.Finding, faults []repair.Fault) finding.Finding {
	var keys []string
	for _, fault := range faults {
		keys = append(keys, fault.Path.LastKey())
		if _, other := o.describeUnknownKey(fault); other.Severity == finding.Error {
			f.Severity = finding.Error
		}
	}
	last := len(keys) - 1
	f.Message = fmt.Sprintf("%s and %s do not belong in %s", finding.Clip(strings.Join(keys[:last], ", ")), finding.Clip(keys[last]), nameOf(faults[0].Path.Parent()))
	f.Effect = o.loss(faults[0], "them")
	f.Advise("Their place is", faults[0].Homes[0].Parent())
	return f
}

// dropsRule reports whether an unknown key in a scheduling block holds part of a rule.
func dropsRule(m schema.Misfit) bool {
	return !manifest.IsEmpty(m.Value) && repair.IsAboutScheduling(m)
}

// nameOf names a place by the end of its path, such as "tolerations[0]".
func nameOf(path manifest.Path) string {
	for i, step := range slices.Backward(path) {
		if !step.IsIndex() {
			if step.Key == "spec" || step.Key == "metadata" {
				return path.String()
			}
			return finding.Clip(step.Key) + path[i+1:].String()
		}
	}
	return "the object"
}

func legalKeys(t *schema.Type) string {
	const most = 10
	if t == nil || t.Open || len(t.Fields) == 0 || len(t.Fields) > most {
		return "Remove it, unless your cluster is newer than this schema."
	}
	return "The keys here are " + strings.Join(slices.Sorted(maps.Keys(t.Fields)), ", ") + "."
}
