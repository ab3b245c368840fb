#!/usr/bin/env node
const argv = process.argv.slice(2);
// Prompts run these two all the time, so their plain forms have a bundle that holds no other command.
const glance = /^status(line)?$/.test(argv[0]) && argv.slice(1).every((word) => word === '--json');
require(glance ? '../dist/glance.cjs' : '../dist/cli.cjs').main(argv);
