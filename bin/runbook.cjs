#!/usr/bin/env node
require('./check-node.cjs');
void require('./load.cjs').load().main(process.argv.slice(2));
