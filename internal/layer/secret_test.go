package layer

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func TestMayShowSecret(t *testing.T) {
	file, err := manifest.Decode("values.yaml", []byte(`privateKey: |
  first
  second
env:
  - name: DB_PASSWORD
    value: hunter2
  - name: MODE
    value: fast
database: postgres://shop:hunter2@db/shop
image: oci://registry:5000/shop@sha256:0
`))
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	for line := 1; line <= 10; line++ {
		if MayShowSecret(file, line) {
			got = append(got, line)
		}
	}
	if diff := cmp.Diff([]int{1, 2, 3, 5, 6, 9}, got); diff != "" {
		t.Errorf("lines (-want +got):\n%s", diff)
	}
}
