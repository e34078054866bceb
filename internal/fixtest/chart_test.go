package fixtest

import (
	"fmt"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/testblock"
)

const chartDir = "charts/shop"

// style is the pipeline with which a chart prints a block.
type style string

const (
	noChart     style = ""
	toYaml      style = "toYaml ."
	tplOfString style = "tpl . $"
	tplOfYaml   style = "tpl (toYaml .) $"
)

func (s style) evaluates() bool { return s == tplOfString || s == tplOfYaml }

// chart has one workload with its keys at the top of the values, or two with a key each.
type chart struct {
	style style
	// holder leads to the values of the workload that gets the rules.
	holder manifest.Path
}

func (g *maker) useChart(s style) {
	if g.chart.style = s; g.oneIn(3) {
		g.chart.holder = manifest.Keys("web")
	}
}

func (g *maker) useAnyChart() { g.useChart(pick(g, toYaml, toYaml, toYaml, tplOfString, tplOfYaml)) }

// values puts rules where the chart reads them, at times beside other values.
func (g *maker) values(rules *manifest.Node) *manifest.Node {
	values := manifest.NewMapping()
	if g.oneIn(2) {
		values = parse(fmt.Sprintf("replicas: %d", 1+g.IntN(5)))
	}
	values = stack(values, rules)
	if g.oneIn(3) {
		values = stack(values, parse("image:\n  tag: "+g.Word()))
	}
	return newPart(g.chart.holder, values).tree
}

const workloadTemplate = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-%[1]s
  labels:
    env: {{ .Values.env }}
spec:
  replicas: {{ %[2]s.replicas }}
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
        - name: %[1]s
          image: %[1]s:{{ %[2]s.image.tag }}
`

const blockTemplate = `      {{- with %[1]s.%[2]s }}
      %[2]s:
        {{- %[3]s | nindent 8 }}
      {{- end }}
`

func (c chart) files() folder {
	if c.style == noChart {
		return folder{}
	}
	defaults := "affinity: {}\nnodeSelector: {}\ntolerations: []\ntopologySpreadConstraints: []\n"
	if c.style == tplOfString {
		defaults = "affinity: ''\nnodeSelector: ''\ntolerations: ''\ntopologySpreadConstraints: ''\n"
	}
	defaults += "replicas: 1\nimage:\n  tag: stable\n"
	files := folder{chartDir + "/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n"}
	workloads := map[string]string{"web": ".Values"}
	if c.holder != nil {
		workloads = map[string]string{"web": ".Values.web", "worker": ".Values.worker"}
		defaults = "web:\n" + indented(defaults, 2) + "worker:\n" + indented(defaults, 2)
	}
	files[chartDir+"/values.yaml"] = "env: test\n" + defaults
	for name, values := range workloads {
		var text strings.Builder
		fmt.Fprintf(&text, workloadTemplate, name, values)
		for _, key := range testblock.Keys() {
			fmt.Fprintf(&text, blockTemplate, values, key, c.style)
		}
		files[chartDir+"/templates/"+name+".yaml"] = text.String()
	}
	return files
}
