package render_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// TestRendersAsHelm compares scheduling fields with those of `helm template`, since other fields may be random.
// CHARTS is a pattern for the charts to compare, and HELM_BIN names Helm.
func TestRendersAsHelm(t *testing.T) {
	const kubeVersion = "1.34.0"
	helmBin, pattern := os.Getenv("HELM_BIN"), os.Getenv("CHARTS")
	if helmBin == "" || pattern == "" {
		t.Skip("set HELM_BIN, and CHARTS to a pattern for chart folders")
	}
	charts, err := filepath.Glob(filepath.Join(pattern, "Chart.yaml"))
	if err != nil || len(charts) == 0 {
		t.Fatalf("no chart matches %s: %v", pattern, err)
	}
	for _, file := range charts {
		folder := filepath.Dir(file)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			want, helmErr := exec.CommandContext(t.Context(), helmBin, "template", folder, "--kube-version", kubeVersion).Output()
			got, err := renderFolder(folder, kubeVersion)
			switch {
			case (err == nil) != (helmErr == nil):
				t.Fatalf("Helm says %v, and we say %v", helmErr, err)
			case err != nil:
				t.Skipf("both refuse it: %v", err)
			}
			if diff := cmp.Diff(schedulingFields(t, string(want)), schedulingFields(t, got)); diff != "" {
				t.Errorf("(-helm +ours):\n%s", diff)
			}
		})
	}
}

func renderFolder(folder, kubeVersion string) (string, error) {
	chart, err := render.Load(os.DirFS(folder), ".", folder, everyLink)
	if err != nil {
		return "", err
	}
	out, err := chart.Render(render.Values{}, render.Install{KubeVersion: kubeVersion, APIVersions: schema.Served(34)})
	if err != nil {
		return "", err
	}
	var stream strings.Builder
	for _, m := range out.Manifests {
		stream.WriteString("---\n" + m.Text)
	}
	return stream.String(), nil
}

// schedulingFields lists the kind of each object, and each scheduling field with its path and value.
func schedulingFields(t *testing.T, stream string) []string {
	t.Helper()
	file, err := manifest.Decode("", []byte(stream))
	if err != nil {
		t.Fatal(err)
	}
	var fields []string
	var collect func(n *manifest.Node, path string)
	collect = func(n *manifest.Node, path string) {
		for _, e := range manifest.Entries(n) {
			if slices.Contains([]string{"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints"}, e.Name) {
				fields = append(fields, path+"."+e.Name+" "+string(manifest.JSON(e.Value)))
			}
			collect(e.Value, path+"."+e.Name)
		}
		for _, item := range manifest.Items(n) {
			collect(item, path+"[]")
		}
	}
	for document := range file.Documents() {
		root, err := document.Parse()
		if err != nil {
			t.Fatal(err)
		}
		if kind := manifest.Text(manifest.Get(root, "kind")); kind != "" && kind != "CustomResourceDefinition" {
			fields = append(fields, kind)
			collect(root, kind+" "+manifest.Text(manifest.Get(root, "metadata", "name")))
		}
	}
	slices.Sort(fields)
	return fields
}
