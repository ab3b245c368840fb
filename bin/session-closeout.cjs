#!/usr/bin/env node
require('../dist/launcher.cjs').launch(['closeout', ...process.argv.slice(2)]);
