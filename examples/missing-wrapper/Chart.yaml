apiVersion: v2
name: missing-wrapper
description: The values leave podAffinityTerm out of a preferred rule.
version: 0.1.0
