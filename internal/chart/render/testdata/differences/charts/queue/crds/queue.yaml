# A definition.
