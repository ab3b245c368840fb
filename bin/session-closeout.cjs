#!/usr/bin/env node
require('../dist/cli.cjs').main(['closeout', ...process.argv.slice(2)]);
