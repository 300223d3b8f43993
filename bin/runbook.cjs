#!/usr/bin/env node
require('./check-node.cjs');
const { main } = require('./load.cjs').load();

// Node 20 optimises code sooner than a short run can repay. This comes after the load, or V8 would refuse the cache.
if (process.versions.node.startsWith('20.')) require('node:v8').setFlagsFromString('--interrupt-budget=1000000');
void main(process.argv.slice(2));
