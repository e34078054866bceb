package schedule

import (
	"fmt"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Field is a path from the pod spec to one of its rules. The empty field is the pod spec itself.
type Field string

const (
	requiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredKey = "preferredDuringSchedulingIgnoredDuringExecution"

	nodeNameField       Field = "nodeName"
	nodeSelectorField   Field = "nodeSelector"
	tolerationsField    Field = "tolerations"
	spreadField         Field = "topologySpreadConstraints"
	nodeTermsField      Field = "affinity.nodeAffinity." + requiredKey + ".nodeSelectorTerms"
	preferredNodesField Field = "affinity.nodeAffinity." + preferredKey
	affinityField       Field = "affinity.podAffinity." + requiredKey
	antiAffinityField   Field = "affinity.podAntiAffinity." + requiredKey
)

func (f Field) item(index int) Field { return Field(fmt.Sprintf("%s[%d]", f, index)) }

func (f Field) child(name string) Field { return f + "." + Field(name) }

// key is child for the keys of a map, which may hold dots.
func (f Field) key(name string) Field { return Field(fmt.Sprintf("%s[%q]", f, name)) }

// Path gives the field as steps.
func (f Field) Path() manifest.Path {
	path, _ := manifest.ParsePath(string(f)) // Fields are built above, in the form that this reads.
	return path
}
