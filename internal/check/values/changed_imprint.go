package values

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/secret"
)

// A stand-in is a string that looks like a small number. So toYaml puts it in quotes, which tells that from a bare print;
// semverCompare takes it; and as the count of a loop it is 0.
const standInPrefix = "0.73190"

var standIns = regexp.MustCompile(regexp.QuoteMeta(standInPrefix) + `\d{6}1`)

func standInText(n int) string { return fmt.Sprintf("%s%06d1", standInPrefix, n) }

// standIn is what became of the string that took a value's place.
type standIn struct {
	imprints []imprint
	// refused is set if values.schema.json does not allow it.
	refused bool
}

// isSecret reports whether the chart treats the value as a secret, whatever its key is called.
func (s standIn) isSecret() bool {
	return slices.ContainsFunc(s.imprints, func(at imprint) bool { return at.isSecret })
}

// imprint is a place at which a chart prints a value.
type imprint struct {
	// document is of the render with the user's values. It is nil if only the stand-in brings it about.
	document *rendered.Document
	path     manifest.Path
	// lead and trail stand around the value, up to the next stand-in or with the end of the line.
	lead, trail string
	// isString is set if the cluster receives the stand-in as a string, or in one.
	isString bool
	// isSecret is set in a Secret, and under a credential's name.
	isSecret bool
}

// findImprints gives the imprints of each stand-in.
func findImprints(actual, experiment *rendered.Output) map[string][]imprint {
	imprints := map[string][]imprint{}
	for _, d := range experiment.Documents {
		if !d.MayContain(standInPrefix) && !d.IsKind("Secret") {
			continue
		}
		twin, credentials := actual.Document(d.ID()), map[string]bool{}
		secret.Scalars(d.Root(), func(path manifest.Path, _ string, isSecret bool) {
			if isSecret {
				credentials[path.String()] = true
			}
		})
		manifest.Walk(d.Root(), func(n *manifest.Node, path manifest.Path) {
			text := framedText(d, path, n)
			found, between := standIns.FindAllString(text, -1), standIns.Split(text, -1)
			for i, word := range found {
				lead, trail := between[i], between[i+1]
				if end := strings.IndexByte(trail, '\n'); end >= 0 {
					trail = trail[:end+1]
				}
				lead = lead[max(strings.LastIndexByte(lead, '\n'), 0):]
				imprints[word] = append(imprints[word], imprint{
					document: twin, path: slices.Clone(path), lead: lead, trail: trail,
					isString: manifest.TypeOf(n) == manifest.String,
					isSecret: d.IsKind("Secret") && !path.HasPrefix(manifest.Keys("metadata")) || credentials[path.String()] || secret.Shows(lead+word+trail),
				})
			}
		})
	}
	return imprints
}

// framedText gives a scalar of a document between two line ends, and decoded if it is the data of a Secret.
func framedText(d *rendered.Document, path manifest.Path, n *manifest.Node) string {
	text := manifest.Text(n)
	if len(path) == 2 && path[0].Key == "data" && d.IsKind("Secret") {
		if data, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(data)
		}
	}
	return "\n" + text + "\n"
}

// has reports whether a text stands at the imprint.
func (s imprint) has(text string) bool {
	return s.document != nil && strings.Contains(framedText(s.document, s.path, s.document.At(s.path)), s.lead+text+s.trail)
}

// isFilled reports whether anything at all stands at the imprint.
func (s imprint) isFilled() bool {
	filled, err := regexp.Compile(regexp.QuoteMeta(s.lead) + `[^\s"']+` + regexp.QuoteMeta(s.trail))
	return err == nil && s.document != nil && filled.MatchString(framedText(s.document, s.path, s.document.At(s.path)))
}

// holdsString reports whether the cluster receives a string there with the user's values.
func (s imprint) holdsString() bool {
	return s.document != nil && manifest.TypeOf(s.document.At(s.path)) == manifest.String
}

// unquoted gives the imprint without the quotes that toYaml and toJson put around a string, and not around a number.
func (s imprint) unquoted() imprint {
	if strings.HasSuffix(s.lead, `"`) && strings.HasPrefix(s.trail, `"`) {
		s.lead, s.trail = s.lead[:len(s.lead)-1], s.trail[1:]
	}
	return s
}

// in gives the same imprint in another render.
func (s imprint) in(output *rendered.Output) imprint {
	s.document = output.Document(s.document.ID())
	return s
}
