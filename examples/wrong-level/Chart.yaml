apiVersion: v2
name: wrong-level
description: The template prints affinity on the Deployment instead of its pods.
version: 0.1.0
