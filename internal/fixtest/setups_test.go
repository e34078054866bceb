package fixtest

import (
	"fmt"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// setup is one way to lay out a repository.
type setup struct {
	name string
	make func(*maker)
}

func setups() []setup {
	return []setup{
		{"-f, toYaml", func(g *maker) { g.valuesFilesFor(toYaml) }},
		{"-f, tpl", func(g *maker) { g.valuesFilesFor(tplOfString) }},
		{"-f, tpl after toYaml", func(g *maker) { g.valuesFilesFor(tplOfYaml) }},
		{"HelmRelease", (*maker).oneRelease},
		{"shared values", (*maker).twoReleases},
		{"workload overlays", (*maker).workloadOverlays},
		{"HelmRelease overlays", (*maker).releaseOverlays},
	}
}

func (g *maker) valuesFilesFor(s style) {
	g.useChart(s)
	var below *manifest.Node
	for i := range g.layerCount() {
		name, rules := fmt.Sprintf("values-%d.yaml", i+1), g.rules(below)
		g.files[name] = g.document(name, g.values(rules))
		g.valuesFiles, below = append(g.valuesFiles, name), stack(below, rules)
	}
	g.deploy = func(files folder) (deployments, error) { return install(files, g.valuesFiles) }
}

const releaseHead = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: %s
spec:
  interval: 10m
  chart:
    spec:
      chart: ./` + chartDir + `
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
`

func helmRelease(name string, configMaps ...string) *manifest.Node {
	text := fmt.Sprintf(releaseHead, name)
	if len(configMaps) > 0 {
		text += "  valuesFrom:\n    - kind: ConfigMap\n      name: " + strings.Join(configMaps, "\n    - kind: ConfigMap\n      name: ")
	}
	return parse(text)
}

func (g *maker) configMap(name string, rules *manifest.Node) {
	values := g.document("ConfigMap "+name, g.values(rules))
	g.files["apps/"+name+".yaml"] = func(w *writer) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  values.yaml: |\n" + indented(values(w), 4)
	}
}

// release adds a HelmRelease, which is a layer if it has rules of its own.
func (g *maker) release(name string, rules *manifest.Node, configMaps ...string) {
	root, path := helmRelease(name, configMaps...), manifest.Keys("spec", "values")
	root = manifest.With(root, path.Key("env"), manifest.NewString(name))
	if rules == nil {
		g.files["apps/"+name+".yaml"] = func(w *writer) string { return w.yaml(root) }
		return
	}
	g.files["apps/"+name+".yaml"] = g.document("HelmRelease "+name, stack(root, newPart(path, g.values(rules)).tree))
}

func (g *maker) oneRelease() {
	g.useAnyChart()
	count, inline := g.layerCount(), !g.oneIn(4)
	var below, own *manifest.Node
	var configMaps []string
	for i := range count {
		rules := g.rules(below)
		if below = stack(below, rules); inline && i == count-1 {
			own = rules
			break
		}
		configMaps = append(configMaps, fmt.Sprintf("values-%d", i+1))
		g.configMap(configMaps[i], rules)
	}
	g.release("prod", own, configMaps...)
	g.deploy = reconcileFolder
}

func (g *maker) twoReleases() {
	g.useAnyChart()
	shared, count := g.rules(nil), g.layerCount()
	g.configMap("shared", shared)
	for i, name := range pick(g, []string{"dev", "prod"}, []string{"prod", "dev"}) {
		var own *manifest.Node
		if i+1 < count {
			own = g.rules(shared)
		}
		g.release(name, own, "shared")
	}
	g.deploy = reconcileFolder
}

const deploymentHead = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n"

func (g *maker) workloadOverlays() {
	root := parse(deploymentHead + `spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: web:1
`)
	dirs := g.overlays(base{root, parse(deploymentHead), manifest.Keys("spec", "template", "spec")})
	g.deploy = func(files folder) (deployments, error) { return buildAll(files, dirs, apply) }
}

func (g *maker) releaseOverlays() {
	g.useAnyChart()
	root, holder := helmRelease("shop"), manifest.Keys("spec", "values").Join(g.chart.holder)
	root = manifest.With(root, holder.Key("replicas"), manifest.NewPlain("2"))
	dirs := g.overlays(base{root, manifest.Without(root, manifest.Keys("spec")), holder})
	g.deploy = func(files folder) (deployments, error) { return buildAll(files, dirs, reconcile) }
}
