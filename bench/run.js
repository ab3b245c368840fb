// npm run bench [-- <suite>…] prints a Markdown table, and exits 1 if a target is missed.
import os from 'node:os';

const SUITES = ['hooks', 'commands', 'history', 'acp', 'closeout', 'report'];

const wanted = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
const unknown = wanted.find((name) => !SUITES.includes(name));
if (unknown) {
  console.error(`"${unknown}" is not a suite. Known: ${SUITES.join(', ')}.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${os.type()}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}\n`,
);
console.log('| work | figure | target |\n|---|---|---|');
for (const name of wanted) {
  const suite = await import(`./${name}.js`);
  for (const { work, figure, target, met } of await suite.run()) {
    console.log(`| ${work} | ${figure} | ${target}${met === false ? ', **missed**' : ''} |`);
    if (met === false) process.exitCode = 1;
  }
}
