import fs from 'node:fs';
import { history, openGuard, recall } from '../../dist/lib/index.js';
import { inScratch } from '../support/measure.js';

/**
 * Loads each set into a workspace of its own, and asks each question as written, with no option. Gives the rank of
 * each answer among the distinct conversations returned, from 1, or Infinity.
 */
export async function ranksOf(sets) {
  const ranks = [];
  for (const { conversations, questions } of sets) {
    await inScratch(async ({ base, env }) => {
      const guard = openGuard({ directory: base, env });
      for (const { id, at, turns } of conversations) {
        const timed = (turn, place) => ({
          ...turn,
          at: new Date(Date.parse(at) + place * 1000).toISOString(),
        });
        history.append(guard, `chat-${id}`, turns.map(timed));
      }
      for (const { question, evidence } of questions) {
        const { hits } = await recall(guard, question);
        const returned = [...new Set(hits.map(({ conversation }) => conversation))];
        const right = evidence.map((id) => `chat-${id}`);
        ranks.push(returned.findIndex((one) => right.includes(one)) + 1 || Infinity);
      }
    });
  }
  return ranks;
}

export function readSets(folder) {
  const names = fs.readdirSync(folder).filter((name) => name.endsWith('.json'));
  if (names.length === 0) throw new Error(`${folder} holds no .json file of conversations and questions.`);
  return names.sort().map((name) => JSON.parse(fs.readFileSync(`${folder}/${name}`, 'utf8')));
}

export function hitRate(ranks, first) {
  return (100 * ranks.filter((rank) => rank <= first).length) / ranks.length;
}
