package check

import (
	"fmt"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// refuse reports what the API server rejects in a pod spec.
func (p *pod) refuse(rule *Rule, at manifest.Path, message, advice string) {
	p.report(rule, at, finding.Finding{Message: message, Effect: p.object.rejection(!p.object.builtin), Advice: advice})
}

// refuseText is refuse for a name or label, which may be a placeholder that something fills in later.
func (p *pod) refuseText(rule *Rule, at manifest.Path, text string, f finding.Finding) {
	if f.Effect == "" {
		f.Effect = p.object.rejection(!p.object.builtin)
	}
	isVariable := strings.Contains(text, "${") || strings.Contains(text, "$(")
	_, action, _ := strings.Cut(text, "{{")
	switch left, isResidue := residueIn(text, p.object.builtin || calls(action, "template")); {
	case isResidue:
		f.Advice = left.advice
	case !p.object.builtin && (isVariable || strings.Contains(text, "{{")):
		return // Argo Workflows, Tekton and their like have templates of their own.
	case isVariable && !p.object.PostRender:
		f.Severity, f.Effect = finding.Warning, "Unless Flux or Kustomize substitutes the variable first, the API server rejects it."
	}
	p.report(rule, at, f)
}

// refusedSince completes the finding for a check that the API server makes from some version on.
// It is an error only where the cluster is known to be that new.
func (p *pod) refusedSince(since schema.Version, f finding.Finding) finding.Finding {
	if !p.object.versionKnown {
		f.Severity = finding.Warning
		f.Effect = fmt.Sprintf("Kubernetes %s and later reject this; give --kube-version to be sure.", since)
	}
	return f
}

// podsRefused is the effect of a fault that the API server finds only in a Pod, not in a template.
func (p *pod) podsRefused() string {
	if o := p.object; o.builtin && o.id.Kind != "Pod" {
		return "The API server accepts " + o.id.String() + ", even in a dry run, and then rejects each of its pods."
	}
	return p.object.rejection(!p.object.builtin)
}

// written gives the scalar at a path of spec as the user wrote it.
func (p *pod) written(at manifest.Path) string {
	_, value := manifest.At(p.object.root, p.locate(at))
	return finding.Clip(manifest.Text(value))
}

// rejection is the effect of a fault that the API server finds: in the object, or in the pods that an operator makes of it.
func (o *object) rejection(viaOperator bool) string {
	if viaOperator {
		return "The operator of " + o.id.String() + " cannot make valid pods from this."
	}
	return "The API server rejects " + o.id.String() + ", so the install fails."
}
