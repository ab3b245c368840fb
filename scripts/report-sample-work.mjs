// The invented work of the last session in docs/report.png. Its files are really written, and recorded as a hook would.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openRecord, recordingFor } from '../dist/lib/changes/open.js';
import { beginCall, endCall, endCalls } from '../dist/lib/changes/recorder.js';
import { markLoss } from '../dist/lib/changes/store/losses.js';
import { saveCommand, setPrompt } from '../dist/lib/changes/store/prompts.js';
import { commit, history } from '../dist/lib/index.js';

export const AGENTS = [
  { agent: 'claude-4f1c09ab', host: 'claude' },
  { agent: 'claude-a77e2d10', host: 'claude', label: 'tests', parent: 'claude-4f1c09ab' },
  { agent: 'codex-91b3e6c2', host: 'codex' },
  { agent: 'gemini-0d58f7e4', host: 'gemini' },
  { agent: 'opencode-6c2a81f9', host: 'opencode' },
];

/** The prompt and the answer of each of the first agents. */
const TURNS = [
  [
    'Make payment retries idempotent. A customer must never be charged twice for one order, even if the gateway times out.',
    'Retries are idempotent, and all 212 tests pass.\n\n- Each charge is keyed by its order id, so the gateway drops a repeat.\n- The ledger refuses a second entry for a key.\n- Old keys do not expire yet: see `notes/plan.md`.',
  ],
  ['Write tests for a timeout after a charge', 'Added two tests.'],
  ['Add a unique index on the ledger key', 'Added the index.'],
];
const RETRY = `export async function chargeWithRetry(order: Order): Promise<Receipt> {
  for (let attempt = 1; ; attempt++) {
    const result = await gateway.charge(order.total);
    if (result.ok || attempt === MAX_ATTEMPTS) return receiptOf(result);
  }
}
`;
const LEDGER = 'export function enter(entry: Entry): void {\n  entries.push(entry);\n}\n';
const FORMATTED = ['cart', 'prices', 'tax'].map((name) => `src/orders/${name}.ts`);
const BEFORE = {
  'src/payments/retry.ts': RETRY,
  'src/payments/ledger.ts': LEDGER,
  'src/payments/dedupe.ts': 'export const seen = new Set<string>();\n',
  'docs/runbook.md': '# Runbook\n',
  ...Object.fromEntries(FORMATTED.map((name) => [name, "export const currency = 'EUR';\n"])),
};
/** Minute, agent, tool, path, and the new text or none for a deletion. */
const EDITS = [
  [40, 0, 'Bash', 'src/payments/dedupe.ts'],
  [
    75,
    1,
    'Write',
    'test/timeout.test.ts',
    "test('a timeout charges once', () => expect(chargesAfterTimeout()).toBe(1));\n",
  ],
  [
    110,
    2,
    'apply_patch',
    'src/payments/ledger.ts',
    LEDGER.replace('{\n', '{\n  requireUnique(entry.key);\n'),
  ],
  [120, 2, 'apply_patch', 'docs/runbook.md', '# Runbook\n\nA repeated key is refused.\n'],
  [
    270,
    0,
    'Edit',
    'src/payments/retry.ts',
    RETRY.replace('{\n', "{\n  const idempotencyKey = keyOf('charge', order.id);\n").replace(
      'total)',
      'total, { idempotencyKey })',
    ),
  ],
];

/** `setMinute` moves the guard's clock to that minute of the session. */
export async function inventWork(guard, session, setMinute) {
  const record = openRecord(guard);
  const recording = recordingFor(guard, session.id, record);
  const identities = AGENTS.map(({ agent, host, parent }) => ({
    id: agent,
    host,
    parent,
    subagent: Boolean(parent),
  }));
  const put = (name, text) => {
    const file = path.join(record.checkout, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (text === undefined) fs.rmSync(file);
    else fs.writeFileSync(file, text);
  };
  for (const [name, text] of Object.entries(BEFORE)) put(name, text);
  const git = (...args) => execFileSync('git', args, { cwd: record.checkout, env: guard.env });
  git('add', 'src', 'docs');
  git('commit', '--quiet', '--message=Storefront');
  endCalls(recording, identities[0]);

  for (const [index, [prompt, answer]] of TURNS.entries()) {
    const { id, host, parent } = identities[index];
    const say = (minute, role, text) => {
      setMinute(minute);
      return history.append(guard, { conversation: id, source: host, parent }, [{ role, text }]);
    };
    setPrompt(record, identities[index], prompt);
    await say(1 + index * 32, 'user', prompt);
    await say(index === 0 ? 285 : 160, 'assistant', answer);
  }
  for (const [minute, agent, tool, name, text] of EDITS) {
    setMinute(minute);
    const action = text === undefined ? 'remove' : 'write';
    const call = { tool, changes: [{ action, path: path.join(record.checkout, name), content: text }] };
    beginCall(recording, identities[agent], call);
    put(name, text);
    endCall(recording, identities[agent], call);
  }
  const run = (command, work) => {
    const call = { tool: 'Bash', command, changes: [] };
    beginCall(recording, identities[0], call);
    work();
    return endCall(recording, identities[0], call);
  };
  run('npm run format', () => {
    for (const name of FORMATTED) put(name, BEFORE[name].replaceAll("'", '"'));
  });
  const [{ id }] = run('sh scripts/reset-docs.sh', () => git('checkout', '--quiet', 'docs'));
  markLoss(record, id, [{ path: 'docs/runbook.md', owner: identities[2].id }]);
  saveCommand(record, id, identities[0], 'sh scripts/reset-docs.sh');
  await commit(guard, { agent: identities[1].id, message: 'Test a timeout' });
}
