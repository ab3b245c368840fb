#!/usr/bin/env node
require('../dist/launcher.cjs').launch(['start', ...process.argv.slice(2)]);
