# The fault: tolerations is a list, and this one lacks its dash.
tolerations:
  key: dedicated
  operator: Equal
  value: shop
  effect: NoSchedule
