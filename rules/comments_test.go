package rules_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/rules"
	"github.com/helm-affinity/helm-affinity/values"
)

var commentTrials = flag.Int("comment-trials", 300, "how many damaged blocks TestCommentsSurvive tries")

// scatter adds numbered comments, and some equal ones, at the ends of lines and between them.
func scatter(r *rand.Rand, text string) string {
	var out strings.Builder
	count := 0
	comment := func() string {
		if count++; r.IntN(6) == 0 {
			return "# same"
		}
		return fmt.Sprintf("# c%d: it's \"x", count)
	}
	// Inside a "|" block, no comment may stand left of the text, nor right of its first line.
	margin, opens := 0, false
	for line := range strings.Lines(text + "\n") {
		line = strings.TrimSuffix(line, "\n")
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if opens && margin == 0 {
			margin = indent
		}
		for r.IntN(4) == 0 {
			at := max(indent+2*r.IntN(4)-2, margin)
			if opens {
				at = indent
			}
			out.WriteString(strings.Repeat("\n", r.IntN(4)/3) + strings.Repeat(" ", at) + comment() + "\n")
		}
		if opens = strings.HasSuffix(line, "|"); indent < margin {
			margin = 0
		}
		if head, rest, found := strings.Cut(line, ": "); found && !opens && !strings.Contains(line, `\n`) && r.IntN(12) == 0 {
			line = head + ": " + comment() + "\n" + strings.Repeat(" ", len(head)+1) + rest
		} else if rest, found := strings.CutPrefix(line[indent:], "- "); found && r.IntN(6) == 0 {
			line = line[:indent] + "- " + comment() + "\n" + line[:indent] + "  " + rest
		}
		if line != "" && r.IntN(4) == 0 {
			line += " " + comment()
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

// spell writes a tree in block style, or with some keys in flow style over several lines.
func spell(r *rand.Rand, root *manifest.Node) string {
	text := manifest.Format(root)
	if r.IntN(4) > 0 {
		return text
	}
	var flows []string
	manifest.Walk(root, func(n *manifest.Node, path manifest.Path) {
		if _, still := manifest.At(root, path); still != nil && len(path) > 0 && len(n.Content) > 0 && r.IntN(5) == 0 {
			root = manifest.With(root, path, manifest.NewPlain(fmt.Sprintf("flow%dflow", len(flows))))
			flows = append(flows, string(manifest.JSON(n)))
		}
	})
	text = manifest.Format(root)
	// Quotes inside a string are escaped, so these are never in one.
	breaks := regexp.MustCompile(`([^\\]"[\]}]*,|[^\\]":[\[{])`)
	for i, flow := range flows {
		text = strings.Replace(text, fmt.Sprintf("flow%dflow", i), breaks.ReplaceAllString(flow, "$1\n"+strings.Repeat(" ", 40)), 1)
	}
	return text
}

func commentsOf(text string) []string {
	found := regexp.MustCompile(`# (same|c\d+)`).FindAllString(text, -1)
	slices.Sort(found)
	return found
}

func fixedCount(result *rules.Result) int {
	return len(slices.DeleteFunc(slices.Clone(result.Findings), func(f rules.Finding) bool { return !f.Fixed() }))
}

// valuesCheck gives a check of values against a chart that prints each scheduling key with a pipeline.
func valuesCheck(t *testing.T, pipeline string) func([]rules.Source, rules.Options) (*rules.Result, error) {
	t.Helper()
	var pod strings.Builder
	pod.WriteString("apiVersion: v1\nkind: Pod\nmetadata: {name: web, labels: {app: web}}\nspec:\n  containers: [{name: web, image: web}]\n")
	for _, key := range []string{"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints"} {
		fmt.Fprintf(&pod, "  {{- with .Values.%s }}\n  %[1]s: {{- %s | nindent 4 }}\n  {{- end }}\n", key, pipeline)
	}
	chart := t.TempDir()
	if err := os.Mkdir(filepath.Join(chart, "templates"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "templates/pod.yaml": pod.String()} {
		if err := os.WriteFile(filepath.Join(chart, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return func(files []rules.Source, opts rules.Options) (*rules.Result, error) {
		return values.Check(values.Release{Chart: chart, Name: "web", Files: files}, opts)
	}
}

func TestCommentsSurvive(t *testing.T) {
	podSpec := manifest.Keys("spec", "template", "spec")
	for _, target := range []struct {
		name  string
		part  manifest.Path
		share int
		check func([]rules.Source, rules.Options) (*rules.Result, error)
	}{
		{"manifest", nil, 1, rules.Check},
		{"values for toYaml", podSpec, 3, valuesCheck(t, "toYaml .")},
		{"values for tpl", podSpec, 6, valuesCheck(t, "tpl . $")},
	} {
		t.Run(target.name, func(t *testing.T) {
			fix := func(text string) (string, int) {
				result, err := target.check([]rules.Source{{Name: "input.yaml", Data: []byte(text)}}, rules.Options{Fix: rules.FixUnsafe})
				if err != nil || len(result.Changes) == 0 {
					return text, 0
				}
				return string(result.Changes[0].After), fixedCount(result)
			}
			fixable, fixed := 0, 0
			for seed := range *commentTrials / target.share {
				r := rand.New(rand.NewPCG(uint64(seed), 2))
				_, root := manifest.At(rules.DamagedDeployment(seed), target.part)
				bare := spell(r, root)
				input := scatter(r, bare)
				if seed%5 == 0 {
					input = strings.ReplaceAll(input, "\n", "\r\n")
				}
				_, want := fix(bare)
				output, got := fix(input)
				if !slices.Equal(commentsOf(input), commentsOf(output)) || seed%5 == 0 && strings.Count(output, "\n") != strings.Count(output, "\r\n") {
					t.Errorf("seed %d: the fix of\n%s\ngives\n%s", seed, input, output)
				}
				if fixable, fixed = fixable+want, fixed+min(got, want); got < want {
					t.Logf("seed %d: %d of %d fixed in\n%s", seed, got, want, input)
				}
			}
			t.Logf("fixed with comments: %d of %d", fixed, fixable)
			if fixable == 0 || 100*fixed < 99*fixable {
				t.Error("want 99%")
			}
		})
	}
}
