#!/usr/bin/env node
const argv = process.argv.slice(2);
// Prompts run these two all the time, so their plain forms have a bundle that holds no other command.
const glance = /^status(line)?$/.test(argv[0]) && argv.slice(1).every((word) => word === '--json');
// `recall` has one too, since parsing the other commands would take a third of its time.
const bundle = glance ? 'glance' : argv[0] === 'recall' ? 'recall' : 'cli';
require(`../dist/${bundle}.cjs`).main(argv);
