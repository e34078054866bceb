apiVersion: v1
kind: Node
metadata:
  annotations:
    node.alpha.kubernetes.io/ttl: "0"
    volumes.kubernetes.io/controller-managed-attach-detach: "true"
  creationTimestamp: "2026-01-01T00:00:00Z"
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: NODE
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: ZONE
  name: NODE
  resourceVersion: "1200"
  uid: 0b5d1c0e-3f6a-4c55-9d0a-6f1e2a7b8c90
spec:
  podCIDR: 10.1.0.0/24
status:
  addresses:
  - address: 10.0.0.1
    type: InternalIP
  allocatable:
    cpu: 15890m
    ephemeral-storage: "95491281146"
    memory: 62020324Ki
    pods: "110"
  capacity:
    cpu: "16"
    ephemeral-storage: 104779756Ki
    memory: 65019620Ki
    pods: "110"
  conditions:
  - lastHeartbeatTime: "2026-01-01T00:10:00Z"
    lastTransitionTime: "2026-01-01T00:00:20Z"
    message: kubelet is posting ready status
    reason: KubeletReady
    status: "True"
    type: Ready
  images:
  - names:
    - registry.example.com/shop/app:1.0.0
    sizeBytes: 48211234
  nodeInfo:
    architecture: amd64
    kubeletVersion: v1.34.3
    operatingSystem: linux
