apiVersion: v2
name: unread-value
description: The values set affinity at the top, and the chart reads web.affinity.
version: 0.1.0
