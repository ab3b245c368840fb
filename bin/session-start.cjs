#!/usr/bin/env node
require('../dist/cli.cjs').main(['start', ...process.argv.slice(2)]);
