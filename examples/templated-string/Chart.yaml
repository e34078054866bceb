apiVersion: v2
name: templated-string
description: The values hold a template expression that the chart never evaluates.
version: 0.1.0
