dependencies:
  - base
  - {role: base, shared_default: dependency}
