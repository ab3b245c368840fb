// A long-lived library client: it runs each operation that it is sent, and answers with what it was promised.
import fs from 'node:fs';
import path from 'node:path';
import * as library from '../../src/index.js';
import { CHANGE_OPERATIONS } from './chaos-changes.js';

const person = { kind: 'person', via: 'terminal' };

async function withConsent(activate) {
  let approved;
  const { session, created, replaced } = await activate({
    approve({ ending }) {
      approved = ending.id;
      return true;
    },
  });
  if (replaced && replaced.session.id !== approved)
    throw new Error(`ended ${replaced.session.id}, not ${approved}`);
  return { opened: created ? session.id : undefined };
}

async function closeout(guard, archive) {
  const { id } = library.show(guard).session;
  const { session } = await library.closeout(guard, { id, archive });
  if (!session.id.startsWith(id)) throw new Error(`closed out ${session.id}, not ${id}`);
}

async function pause(guard) {
  const { id } = library.show(guard).session;
  const { session } = await library.pause(guard, { id });
  if (session.id !== id) throw new Error(`paused ${session.id}, not ${id}`);
}

const OPERATIONS = {
  ...CHANGE_OPERATIONS,
  start: (guard, { name }) => withConsent(() => library.start(guard, name)),
  ensure: (guard, { name }) => withConsent(() => library.ensure(guard, name)),
  force: (guard, { name }) => withConsent((consent) => library.start(guard, name, consent)),
  next: (guard, { name }) => withConsent((consent) => library.next(guard, name, consent)),
  resume: (guard, { target }) => withConsent((consent) => library.resume(guard, target, consent)),
  pause,
  closeout: (guard) => closeout(guard, false),
  'closeout-archive': (guard) => closeout(guard, true),
  archive: (guard) => library.archive(guard),
  merge: (guard, { target }) => library.merge(guard, target),
  restore: (guard, { target }) => library.restore(guard, target),
  fix: (guard) => library.fix(guard),
  claim: (guard, { name }) => library.claim(guard, [name]),
  write(guard, { name }) {
    const file = path.join(library.show(guard).session.path, 'artifacts', `${name}.txt`);
    try {
      fs.writeFileSync(file, name);
      return { wrote: name };
    } catch (error) {
      // The session was moved away between the look and the write.
      if (error.code === 'ENOENT') return {};
      throw error;
    }
  },
};

process.on('message', async (order) => {
  process.env.CHAOS_CLOCK_OFFSET = String(order.clockOffset);
  try {
    const result = await OPERATIONS[order.operation](
      library.openGuard({ directory: order.root, actor: person }),
      order,
    );
    process.send({
      opened: result?.opened,
      wrote: result?.wrote,
      noted: result?.noted,
      undid: Boolean(result?.change),
    });
  } catch (error) {
    process.send({ error: { code: error.code ?? 'internal', message: error.cause?.stack ?? error.stack } });
  }
});
process.send('ready');
