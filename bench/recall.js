// Measures how well and how fast `recall` answers. Its argument is a folder of dialogues with known answers.
import fs from 'node:fs';
import { CODING } from './recall/coding.js';
import { hitRate, ranksOf, readSets } from './recall/dialogues.js';
import { COMMONEST, PLANTED, writeLargeHistory } from './recall/large-history.js';
import { cli, emptyNode, inScratch, interleave, peakMegabytes, ratioRow, scaled } from './support/measure.js';

const MEGABYTE = 1_000_000;
const QUESTION = 'which backoff settled storage gateway rejects uploads error'.split(' ');

export async function run({ folder }) {
  return [
    ...(folder ? [await qualityRow('dialogues', readSets(folder), 92)] : []),
    await qualityRow('coding conversations, model-labelled', [CODING]),
    ...(await inScratch(speedRows)),
  ];
}

async function qualityRow(name, sets, least) {
  const ranks = await ranksOf(sets);
  const [first, five] = [hitRate(ranks, 1), hitRate(ranks, 5)];
  return {
    work: `recall: ${ranks.length} questions on ${name}`,
    figure: `hit@1 ${first.toFixed(1)}, hit@5 ${five.toFixed(1)}`,
    target: least ? `hit@5 ≥ ${least}` : '',
    met: least ? five >= least : undefined,
  };
}

function speedRows(scratch) {
  const options = { cwd: writeLargeHistory(scratch, scaled(200 * MEGABYTE)), env: scratch.env };
  const began = performance.now();
  const indexingPeak = peakMegabytes(['recall', ...QUESTION], options);
  const seconds = (performance.now() - began) / 1000;
  const folder = `${options.cwd}/.session-guard/state/recall`;
  const size =
    fs.readdirSync(folder).reduce((sum, name) => sum + fs.statSync(`${folder}/${name}`).size, 0) / MEGABYTE;

  const asking = (words, expect) => ({ run: () => cli(['recall', ...words], options), expect });
  const cases = {
    empty: emptyNode(scratch),
    usual: asking(QUESTION, new RegExp(PLANTED)),
    common: asking(COMMONEST, /^> /m),
  };
  const { empty, usual, common } = interleave(cases, 11);
  const peak = Math.max(
    ...[QUESTION, COMMONEST].map((words) => peakMegabytes(['recall', ...words], options)),
  );
  return [
    {
      work: 'recall: first indexing of 200 MB',
      figure: `${seconds.toFixed(0)} s, in ${indexingPeak} MB of memory, to ${size.toFixed(0)} MB on disk`,
      target: '',
    },
    ratioRow('recall over 200 MB, eight words', usual, empty, 'empty Node', 8),
    ratioRow('recall over 200 MB, its eight commonest words', common, empty, 'empty Node', 8),
    { work: 'recall over 200 MB, peak memory', figure: `${peak} MB`, target: '< 200 MB', met: peak < 200 },
  ];
}
