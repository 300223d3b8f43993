plugin: counted
names: [beta]
