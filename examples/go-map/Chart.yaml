apiVersion: v2
name: go-map
description: The template prints the value without toYaml, as Go writes a map.
version: 0.1.0
