#!/usr/bin/env node
void require('./load.cjs').load().main(process.argv.slice(2));
