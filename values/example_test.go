package values_test

import (
	"fmt"

	"github.com/helm-affinity/helm-affinity/rules"
	"github.com/helm-affinity/helm-affinity/values"
)

func ExampleCheck() {
	release := values.Release{
		Chart: "testdata/shop",
		Files: []rules.Source{{Name: "prod.yaml", Data: []byte("nodeSelector:\n  spot: yes # cheap\n")}},
	}
	result, err := values.Check(release, rules.Options{Fix: rules.FixSafe})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, f := range result.Findings {
		fmt.Printf("%s:%d: %s\n", f.File, f.Line, f.Rule)
	}
	fmt.Printf("%s", result.Changes[0].After)
	// Output:
	// prod.yaml:2: wrong-type
	// nodeSelector:
	//   spot: "yes" # cheap
}
