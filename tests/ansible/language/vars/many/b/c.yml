other: {c: 3}
