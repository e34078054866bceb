shared: {size: 3}
---
shared: {size: 4}
