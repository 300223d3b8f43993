cores: [2.20.3]
