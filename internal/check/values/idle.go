package values

// This file reports the values that the chart reads only under conditions which the release does not meet.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// idle gives the note that a value has no effect, for a reason that is no fault.
func idle(v *rendered.Result, path manifest.Path, why string) issue {
	i := newIssue(unreadValueRule(), finding.Note, origin.PlaceOf(v.Stack, path), fmt.Sprintf("%s has no effect in this release: %s", path, why))
	i.idleBecause = why
	return i
}

// ruledOut reports a value by the conditions of its reads, none of which the values meet.
func ruledOut(v *rendered.Result, path manifest.Path, reads []flow.Read) issue {
	lacking := make([]flow.Condition, len(reads))
	for n, r := range reads {
		lacking[n] = r.Guard().Lacking(v.Seen())
		for _, key := range lacking[n].Keys() {
			if _, value := manifest.At(v.Stack.Tree, key); v.IsUnknown(value) {
				return idle(v, path, key.String()+" decides that, and is set in the cluster")
			}
		}
	}
	i := idle(v, path, inWords(lacking))
	if part, _ := v.Stack.Origin(path); part.Aliased() || slices.ContainsFunc(lacking, func(c flow.Condition) bool { return isByChoice(v, path, c) }) {
		return i
	}
	at := slices.IndexFunc(reads, func(r flow.Read) bool { return r.Takes() && len(r.Path) >= len(path) && v.RendersObjectOf(r) })
	switch s, inSetting := v.SettingAt(path); {
	case inSetting && isReleaseWide(s) && len(v.Workloads()) > 0:
		at, i.Effect = max(at, 0), "It reaches no pod. "+scheduledWithout
	case at < 0 || slices.ContainsFunc(lacking, func(c flow.Condition) bool { return isOwnFeature(v, path, c) }):
		return i
	case inSetting:
		i.Effect = scheduledWithout
	case isInIdleFeature(v, path):
		return i
	default:
		i.Effect = "The object is rendered without it."
	}
	i.Severity, i.Template = finding.Warning, usage.ShortName(reads[at].Entry.Template)
	i.Advice = fmt.Sprintf("Meet that condition, or remove %s. It is read at %s.", path, whereIs(reads[at]))
	return i
}

func whereIs(r flow.Read) string { return fmt.Sprintf("%s:%d", usage.ShortName(r.Template), r.Line) }

// inWords names the conditions under which a value would be read, or the simplest if that would take long.
func inWords(lacking []flow.Condition) string {
	const mostTests = 4
	if all := flow.AnyOf(lacking); len(all.Keys()) <= mostTests {
		return "used only when " + all.String()
	}
	return "used when, for example, " + simplestOf(lacking).String()
}

func simplestOf(conditions []flow.Condition) flow.Condition {
	return slices.MinFunc(conditions, func(a, b flow.Condition) int { return cmp.Compare(len(a.Keys()), len(b.Keys())) })
}

// isByChoice reports whether a condition fails because the user switched something off. Outside scheduling, a feature that
// they switched on may also take a value's place, as autoscaling takes that of replicaCount.
func isByChoice(v *rendered.Result, path manifest.Path, lacking flow.Condition) bool {
	_, inSetting := v.SettingAt(path)
	return slices.ContainsFunc(lacking.Keys(), func(key manifest.Path) bool {
		_, n := manifest.At(v.Stack.Tree, key)
		return n != nil && !v.Usage.IsDefault(key, n) && (manifest.Value(n) == false || !inSetting && usage.IsSwitch(key))
	})
}

// isOwnFeature reports whether a condition is about the feature that a value belongs to. The keys of one workload
// are not one feature, so server.hostNetwork is unrelated to server.dnsPolicy.
func isOwnFeature(v *rendered.Result, path manifest.Path, lacking flow.Condition) bool {
	depth := len(v.Usage.ScopeOf(path).Keys)
	s, inSetting := v.SettingAt(path)
	return slices.ContainsFunc(lacking.Tests(), func(test flow.Condition) bool {
		key, shared := test.Path, path
		for !key.HasPrefix(shared) {
			shared = shared.Parent()
		}
		switch {
		case slices.Equal(key, path):
			return false // Its own type or content is what the chart refuses.
		case usage.IsSwitch(key) && len(shared) == len(key)-1 && len(shared) > 0:
			return true
		case inSetting:
			return len(shared) >= len(s.Path)
		default:
			return len(shared) > depth && !v.Usage.IsComponent(shared) || sharesWord(key[len(shared):].Key(test.Word), path[len(shared):])
		}
	})
}

// isInIdleFeature reports whether the release takes none of the keys beside a value. Its feature is then off, whatever
// the switch is called: an init container that only persistence needs, say. Keys further down may be features of their own.
func isInIdleFeature(v *rendered.Result, path manifest.Path) bool {
	feature := path.Parent()
	if own := feature[min(len(v.Usage.ScopeOf(path).Keys), len(feature)):]; len(own) == 0 || len(own) == 1 && usage.IsGlobal(own[0]) {
		return false
	}
	return !slices.ContainsFunc(v.Flow().ReadsBelow(feature), func(r flow.Read) bool {
		return len(r.Path) == len(path) && r.Takes() && !v.RulesOut(r) && v.RendersObjectOf(r)
	})
}

// sharesWord reports whether two paths have a word in common, as metricsEnabled and metrics.port have,
// or provider.azure and azureRegion.
func sharesWord(a, b manifest.Path) bool {
	words := wordsOf(a)
	return slices.ContainsFunc(wordsOf(b), func(word string) bool { return !strings.HasPrefix(word, "enable") && slices.Contains(words, word) })
}

func wordsOf(path manifest.Path) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range path.String() {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		last = r
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isReleaseWide reports whether a setting's key names no component.
func isReleaseWide(s setting.Setting) bool {
	return suggest.Fold(strings.TrimSuffix(s.Path.LastKey(), "Preset")) == suggest.Fold(s.Role.Key()) &&
		(len(s.Path) == 1 || len(s.Path) == 2 && usage.IsGlobal(s.Path[0]))
}

// foldIdle makes one note of all those about values without effect, at the first of them.
func foldIdle(issues []issue) (folded []issue) {
	var notes []issue
	var reasons []string
	keys := map[string][]string{}
	for _, i := range issues {
		if i.idleBecause == "" || i.Severity != finding.Note {
			folded = append(folded, i)
			continue
		}
		if keys[i.idleBecause] == nil {
			reasons = append(reasons, i.idleBecause)
		}
		notes, keys[i.idleBecause] = append(notes, i), append(keys[i.idleBecause], i.Path.String())
	}
	if len(notes) < 2 {
		return issues
	}
	for n, why := range reasons {
		reasons[n] = fmt.Sprintf("%s: %s.", finding.Enumerate(keys[why], "and"), why)
	}
	note := notes[0]
	note.Message, note.Effect = fmt.Sprintf("%d values have no effect in this release", len(notes)), strings.Join(reasons, " ")
	return append(folded, note)
}
