package schedule

import (
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// requiredField leads from a pod spec to the required rules of a kind of affinity.
func requiredField(role schema.Role) manifest.Path { return role.Home().Key(schema.RequiredKey) }

func nodeTermsField() manifest.Path {
	return requiredField(schema.NodeAffinity).Key("nodeSelectorTerms")
}

func preferredNodesField() manifest.Path { return schema.NodeAffinity.Home().Key(schema.PreferredKey) }
