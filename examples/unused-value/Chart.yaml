apiVersion: v2
name: unused-value
description: The values misspell one key, and have another at a level where the chart does not read it.
version: 0.1.0
