import fs from 'node:fs';
import { expect, test } from 'vitest';
import { saveMarker } from '../../../src/history/forgotten/markers.js';
import { archive, changes, closeout, report } from '../../../src/index.js';
import { recordEvents } from '../../../src/sessions/events.js';
import { project } from '../../changes/engine.js';
import { oneSession } from '../../support/report-page.js';
import { scratch } from '../../support/scratch.js';

test('git add -A leaves a private report out, under any name, and takes a plain one', () => {
  const box = scratch({ git: true });
  box.write('.git/info/exclude', 'mine');
  const written = [{ conversations: true }, { changes: true }, { changes: true, out: 'a [b]/*.html' }];
  for (const options of written)
    expect(fs.statSync(report(box.guard(), options).path).mode & 0o777).toBe(0o600);
  report(box.guard(), { out: 'a [b]/plain.html' });
  box.git('add', '--all');
  expect(box.git('ls-files')).toBe('a [b]/plain.html\n');
  expect(box.read('.git/info/exclude')).toBe('mine\n/session-report.html\n/a\\ \\[b]/\\*.html\n');
});

test.each([
  ['git tracks it', (box) => box.git('add', report(box.guard()).path)],
  ['a rule in a .gitignore brings it back', (box) => box.write('.gitignore', '!*.html\n')],
])('where %s, nothing private is written', (reason, prepare) => {
  const box = scratch({ git: true });
  prepare(box);
  const before = box.snapshot();
  for (const options of [{ changes: true }, { conversations: true }])
    expect(() => report(box.guard(), options)).toThrow(reason);
  expect(box.snapshot()).toEqual(before);
});

test('a private report stays out of the record of changes, also where there is no repository', () => {
  const { box, agent } = project({ 'a.txt': 'a\n' }, { git: false });
  agent('ann').around({ tool: 'Bash', command: 'session-guard report' }, () => {
    for (const out of [undefined, 'week.html']) report(box.guard(), { changes: true, out });
  });
  expect(changes(box.guard(), { diff: true }).flatMap(({ files }) => files)).toEqual([
    { path: 'week.html', kind: 'added', diff: 'its bytes were not kept\n' },
  ]);
});

test("git leaves out a private report among a session's artifacts once the session is archived", async () => {
  const { box, guard, session, folder } = await oneSession({ git: true });
  report(guard, { changes: true, out: `${folder}/artifacts/week.html` });
  await closeout(guard);
  await archive(guard, { ids: [session.id] });
  expect(box.exists(`sessions/.archive/${session.id}/artifacts/week.html`)).toBe(true);
  box.git('add', '--all');
  expect(box.git('ls-files')).not.toContain('week.html');
});

test("a forgotten text is blanked in artifacts' names and in later events", async () => {
  const { box, guard, session, folder } = await oneSession();
  const text = 'project-nightjar';
  saveMarker(guard.workspace, { text }, new Date());
  box.write(`${folder}/artifacts/${text}.md`, '');
  recordEvents(guard, session, { type: 'refused', agent: 'ann', path: text, message: `Reason: "${text}"` });
  const page = box.read(report(guard).path);
  expect([page.includes(text), page.includes(`${'*'.repeat(text.length)}.md`)]).toEqual([false, true]);
});
