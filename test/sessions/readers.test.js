import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { closeout, ensure, start } from '../../src/index.js';
import { decodeText } from '../../src/lib/encoding.js';
import { GuardError } from '../../src/lib/errors.js';
import { LIMITS } from '../../src/lib/limits.js';
import { parseMoment } from '../../src/lib/time.js';
import { readBackup } from '../../src/lifecycle/backup/catalogue.js';
import { readIntent } from '../../src/sessions/commit/intent.js';
import { editMetadata } from '../../src/sessions/commit/metadata-edit.js';
import { transact } from '../../src/sessions/commit/transaction.js';
import { readEvents } from '../../src/sessions/events.js';
import { parseSession } from '../../src/sessions/session.js';
import { parseConfig } from '../../src/workspace/config/parse.js';
import { scratch } from '../support/scratch.js';

const INTENT = '.session-guard/state/intent.json';
const FOLDER = { id: 'session-1', path: '/w/session-1', archived: false };
const intentOf = (...steps) => ({ format: 1, id: 'i', operation: 'start', at: '2025-01-01', steps });
const anyValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom({ toString: 1 }, '../..', 'Active', 2, 'a\0'),
);

/** The sample with values replaced at any depth, then perhaps with bytes overwritten or cut off. */
function spoiled(sample) {
  const vary = (value) => {
    if (typeof value !== 'object')
      return fc.oneof({ arbitrary: fc.constant(value), weight: 6 }, { arbitrary: anyValue, weight: 1 });
    const inner = Array.isArray(value)
      ? fc.tuple(...value.map(vary))
      : fc.record(Object.fromEntries(Object.entries(value).map(([key, held]) => [key, vary(held)])));
    return fc.oneof({ arbitrary: inner, weight: 6 }, { arbitrary: anyValue, weight: 1 });
  };
  const damage = fc.option(fc.tuple(fc.nat(200), fc.uint8Array({ maxLength: 4 }), fc.boolean()), { freq: 2 });
  return fc.tuple(vary(sample), damage).map(([value, harm]) => {
    const bytes = Buffer.from(JSON.stringify(value));
    if (!harm) return bytes;
    const [at, noise, cut] = harm;
    return Buffer.concat([bytes.subarray(0, at), noise, bytes.subarray(cut ? bytes.length : at + 1)]);
  });
}

const fuzz = (arbitrary, check) => fc.assert(fc.property(arbitrary, check), { seed: 3, numRuns: 500 });

/** A reader gives an answer that passes `check`, or an error of our own. */
function answersOrRefuses(read, check) {
  let answer;
  try {
    answer = read();
  } catch (error) {
    expect(error).toBeInstanceOf(GuardError);
    return;
  }
  check(answer);
}

test('any metadata is read, and any can be given a status without losing another key', () => {
  fuzz(
    spoiled({
      Status: 'active',
      format: 1,
      topic: 't',
      date: '2025-01-01',
      start_time: '10:00',
      own: { a: [1] },
    }),
    (bytes) => {
      const text = decodeText(bytes);
      const { Status: _, ...others } = parseSession(FOLDER, text).metadata;
      const edited = editMetadata(text, { set: { status: 'completed' } });
      expect(edited).toContain('"status": "completed"');
      expect(JSON.stringify(JSON.parse(edited).own)).toBe(JSON.stringify(others.own));
    },
  );
});

test('any text is a moment or unknown', () => {
  fuzz(
    fc.stringMatching(
      /^\d{1,4}[-/. ]?(\d{1,2}|Mar)[-/. ]?\d{1,6}([T ]\d\d?:\d\d(:\d\d)?( pm|Z|\+\d{2,4})?)?$/,
    ),
    (text) => {
      expect(parseMoment(text) ?? 'unknown').toMatch(/Z$|unknown/);
    },
  );
});

test('any config is read or refused', () => {
  fuzz(
    spoiled({ format: 1, idleTimeout: '1h', routes: { 'a/**': 'docs' }, keep: ['b'], history: true }),
    (bytes) => {
      answersOrRefuses(
        () => parseConfig(decodeText(bytes), 'config.json'),
        (config) => expect(config.idleTimeout).toBeGreaterThan(0),
      );
    },
  );
});

test('a damaged line of the record costs only that line', () => {
  const box = scratch();
  const good = Buffer.from('\n{"at":"2025-01-01T00:00:00Z","type":"ended"}\n');
  fuzz(spoiled({ at: '2025-01-01T00:00:00Z', type: 'wrote', key: 'k' }), (bytes) => {
    box.write('events.jsonl', Buffer.concat([good, bytes, good]));
    expect(readEvents({ path: box.root }).events.filter(({ type }) => type === 'ended')).toHaveLength(2);
  });
});

test("any intent is refused or stays in the guard's folders", () => {
  const box = scratch();
  const { workspace } = box.guard();
  fuzz(spoiled(intentOf({ do: 'move', path: 'sessions/a', to: 'sessions/b' })), (bytes) => {
    box.write(INTENT, bytes);
    answersOrRefuses(
      () => readIntent(workspace),
      ({ steps }) => {
        for (const step of steps)
          for (const file of [step.path, step.to]) expect(file.startsWith(workspace.sessions)).toBe(true);
      },
    );
  });
});

test('any manifest is refused or stays in its folder', () => {
  const box = scratch();
  const files = [{ path: 'artifacts/a', type: 'file', size: 1, sha256: 'ab' }];
  fuzz(
    spoiled({
      format: 1,
      sessionId: 'session-1',
      timestamp: '2025-01-01',
      metadata: {},
      artifacts: ['a'],
      files,
    }),
    (bytes) => {
      answersOrRefuses(
        () => readBackup(box.write('backup.json', bytes)),
        (backup) => {
          for (const file of backup.files ?? [])
            expect(box.path(backup.id, file.path).startsWith(`${box.root}/${backup.id}/`)).toBe(true);
        },
      );
    },
  );
});

test('an intent that came with a clone cannot write through a link, and a newer one is refused', async () => {
  const box = scratch();
  fs.symlinkSync(box.home, box.path('sessions'));
  box.write(INTENT, intentOf({ do: 'put', path: 'sessions/.profile', text: 'x' }));
  await expect(ensure(box.guard())).rejects.toMatchObject({ code: 'damaged' });
  expect(box.exists(`${box.home}/.profile`)).toBe(false);
  box.write(INTENT, { format: 2 });
  await expect(ensure(box.guard())).rejects.toMatchObject({ code: 'newer-format' });
});

test('pruning removes empty folders and keeps any with a file', async () => {
  const box = scratch();
  for (const name of ['a/x/y', 'b/x']) fs.mkdirSync(box.path('sessions', name), { recursive: true });
  box.write('sessions/b/kept/file', 'x');
  await transact(box.guard(), 'test', () => ({
    steps: ['a', 'b'].map((name) => ({ do: 'prune', path: box.path('sessions', name) })),
  }));
  expect(fs.readdirSync(box.path('sessions'), { recursive: true })).toEqual(['b', 'b/kept', 'b/kept/file']);
});

test('metadata and config past their limits are refused, and such metadata never counts as free', async () => {
  const box = scratch();
  box.write('sessions/session-1/metadata.json', {
    status: 'completed',
    pad: 'x'.repeat(LIMITS.metadataBytes),
  });
  await expect(start(box.guard(), 'work')).rejects.toThrow('limit of 4 MB');
  box.write('.session-guard/config.json', ' '.repeat(LIMITS.configBytes + 1));
  expect(() => box.guard().config).toThrow('limit of 1 MB');
});

test('metadata with very many values on one line is ended like any other', async () => {
  const box = scratch();
  box.write(
    'sessions/session-1/metadata.json',
    JSON.stringify({ status: 'active', values: Array(100_000).fill(0) }),
  );
  expect((await closeout(box.guard())).session.metadata.values).toHaveLength(100_000);
});
