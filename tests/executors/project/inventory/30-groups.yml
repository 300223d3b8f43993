plugin: constructed
keyed_groups: [{key: size | string, prefix: size}]
