apiVersion: v2
name: duplicate-key
description: The template prints podAntiAffinity twice, so its own rule replaces the one in the values.
version: 0.1.0
