limits: {cpu: 1, memory: null}
mail: {enabled: false}
---
limits: {cpu: 2}
