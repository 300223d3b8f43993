nested: {a: 1}
