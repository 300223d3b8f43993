#!/usr/bin/env node
void require('../dist/runbook.cjs').main(process.argv.slice(2));
