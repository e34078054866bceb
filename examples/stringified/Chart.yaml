apiVersion: v2
name: stringified
description: The values give affinity as text, and the chart passes it to toYaml.
version: 0.1.0
