package main

import "strings"

// trustsRequired reports whether a definition's published list of required fields was compared with the server's validation.
func trustsRequired(name string) bool {
	stable := strings.Contains(name, ".v1.") || strings.Contains(name, ".v2.")
	return stable && !strings.HasPrefix(name, "resource.") && !strings.HasSuffix(name, "List")
}

// wronglyRequired lists the fields that are published as required, though the server defaults them or accepts their zero value.
func wronglyRequired() []string {
	return []string{
		"apps.v1.ControllerRevision.revision",
		"authentication.v1.TokenRequest.spec",
		"authentication.v1.TokenRequestSpec.audiences",
		"batch.v1.PodFailurePolicy.rules",
		"core.v1.ConfigMapNodeConfigSource.kubeletConfigKey",
		"core.v1.ConfigMapNodeConfigSource.name",
		"core.v1.ConfigMapNodeConfigSource.namespace",
		"core.v1.Event.involvedObject",
		"core.v1.HTTPHeader.value",
		"core.v1.ISCSIPersistentVolumeSource.lun",
		"core.v1.ISCSIVolumeSource.lun",
		"core.v1.LimitRangeSpec.limits",
		"core.v1.PreferredSchedulingTerm.preference",
		"core.v1.ScaleIOPersistentVolumeSource.secretRef",
		"core.v1.ScaleIOVolumeSource.secretRef",
		"core.v1.SleepAction.seconds",
		"core.v1.Sysctl.value",
		"core.v1.TypedLocalObjectReference.kind",
		"core.v1.TypedLocalObjectReference.name",
		"discovery.v1.EndpointSlice.endpoints",
		"networking.v1.NetworkPolicySpec.podSelector",
		"rbac.v1.RoleRef.apiGroup",
		"scheduling.v1.PriorityClass.value",
		"storage.v1.CSIDriver.spec",
		"storage.v1.CSINode.spec",
		"storage.v1.CSINodeSpec.drivers",
		"storage.v1.TokenRequest.audience",
	}
}

// unpublishedEnum gives the values of the scheduling fields that the server holds to a list which it does not publish.
func unpublishedEnum(id string) []string {
	if id == "meta.v1.LabelSelectorRequirement.operator" {
		return []string{"DoesNotExist", "Exists", "In", "NotIn"}
	}
	return nil
}

// refusesEmpty names the optional scheduling fields that are pointers, for which "" is a value like any other.
func refusesEmpty(id string) bool {
	return id == "core.v1.TopologySpreadConstraint.nodeAffinityPolicy" || id == "core.v1.TopologySpreadConstraint.nodeTaintsPolicy"
}

// longRemovedKinds gives lines for the kinds that went before the oldest release, after the Kubernetes deprecation guide.
func longRemovedKinds() []string {
	removals := []struct{ apiVersion, removed, kinds string }{
		{"extensions/v1beta1", "16", "DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet"},
		{"apps/v1beta1", "16", "ControllerRevision Deployment StatefulSet"},
		{"apps/v1beta2", "16", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"},
		{"batch/v2alpha1", "21", "CronJob"},
		{"admissionregistration.k8s.io/v1beta1", "22", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"},
		{"apiextensions.k8s.io/v1beta1", "22", "CustomResourceDefinition"},
		{"apiregistration.k8s.io/v1beta1", "22", "APIService"},
		{"certificates.k8s.io/v1beta1", "22", "CertificateSigningRequest"},
		{"coordination.k8s.io/v1beta1", "22", "Lease"},
		{"extensions/v1beta1", "22", "Ingress"},
		{"networking.k8s.io/v1beta1", "22", "Ingress IngressClass"},
		{"rbac.authorization.k8s.io/v1beta1", "22", "ClusterRole ClusterRoleBinding Role RoleBinding"},
		{"scheduling.k8s.io/v1beta1", "22", "PriorityClass"},
		{"storage.k8s.io/v1beta1", "22", "CSIDriver CSINode StorageClass VolumeAttachment"},
		{"rbac.authorization.k8s.io/v1alpha1", "23", "ClusterRole ClusterRoleBinding Role RoleBinding"},
		{"scheduling.k8s.io/v1alpha1", "23", "PriorityClass"},
		{"autoscaling/v2beta1", "25", "HorizontalPodAutoscaler"},
		{"batch/v1beta1", "25", "CronJob"},
		{"discovery.k8s.io/v1beta1", "25", "EndpointSlice"},
		{"events.k8s.io/v1beta1", "25", "Event"},
		{"node.k8s.io/v1beta1", "25", "RuntimeClass"},
		{"policy/v1beta1", "25", "PodDisruptionBudget PodSecurityPolicy"},
		{"autoscaling/v2beta2", "26", "HorizontalPodAutoscaler"},
		{"flowcontrol.apiserver.k8s.io/v1beta1", "26", "FlowSchema PriorityLevelConfiguration"},
		{"storage.k8s.io/v1beta1", "27", "CSIStorageCapacity"},
	}
	var lines []string
	for _, r := range removals {
		for kind := range strings.FieldsSeq(r.kinds) {
			lines = append(lines, kind+" "+r.apiVersion+" -"+r.removed)
		}
	}
	return lines
}
