import { scratch } from '../support/scratch.js';

/** An active session with three artifacts, ready to be handed over. */
export async function prepared() {
  const box = scratch();
  const id = await box.start('first');
  box.write(`sessions/${id}/artifacts/code/lib/parse.js`, 'parser');
  box.write(`sessions/${id}/artifacts/docs/design.md`, 'design');
  box.write(`sessions/${id}/artifacts/notes/plan.md`, '- [ ] write the docs\n');
  return { box, id, metadata: (of) => box.readJson(`sessions/${of}/metadata.json`) };
}
