scoped_default: default
