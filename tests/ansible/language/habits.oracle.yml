# It uses community.general, which comes only with the reference.
cores: [2.20.3]
