import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PACKAGE } from '../support/scratch.js';
import { agent, withHistory } from './support.js';

const STORY = { 'claude-cc48cad2-1111-4222-8333-944445555a66': [agent('We retry three times.')] };

test('recall prints quotations for people, and the hits as JSON', async () => {
  const { box, id, ask } = await withHistory(STORY);
  const { stdout, stderr } = await box.cli([
    'recall',
    'What',
    'about',
    'retries?',
    '--agent',
    'claude-45555a66',
  ]);
  expect(stdout).toContain(`assistant  claude-45555a66  ${id}\n> We retry three times.\n`);
  expect(stderr).toBe('');
  const shown = await box.cli(['history', 'show', 'claude-45555a66']);
  expect(shown.stdout).toContain('We retry three times.');

  const { json } = await box.cli(['recall', 'retries', '--json', '--limit', '1']);
  expect(json).toEqual({ ok: true, hits: await ask('retries') });
  expect(Object.keys(json.hits[0])).toEqual([
    'kind',
    'session',
    'conversation',
    'agent',
    'at',
    'role',
    'path',
    'excerpt',
  ]);
  expect(await box.cli(['recall', 'otters'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Nothing/),
  });
  expect(await box.cli(['recall', 'otters', '--limit', 'few'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--limit'),
  });
});

test('where the SQLite binary cannot load, recall says why and the other commands work', async () => {
  const { box, id } = await withHistory(STORY);
  const run = (...args) => box.run('node', ['--no-addons', `${PACKAGE}/bin/session-guard.cjs`, ...args]);
  const { code, json } = await run('recall', 'retry', '--json');
  expect([code, json.error.code]).toEqual([2, 'unsupported']);
  expect(json.error.message).toMatch(/^recall needs SQLite, which cannot load here \(.*\): .*addon/);
  expect((await run('history', 'search', 'retry', '--json')).json.count).toBe(1);
  expect((await run('closeout', id)).code).toBe(0);
});

test('no hook holds the index, nor does any command but mcp parse the SDK', () => {
  const bundle = (name) => fs.readFileSync(`${PACKAGE}/dist/${name}.cjs`, 'utf8');
  const holding = (text) =>
    ['cli', 'recall', 'mcp-sdk', 'glance', 'hook', 'handler'].filter((name) => bundle(name).includes(text));
  expect(holding('USING fts5')).toEqual(['cli', 'recall']);
  expect(holding('notifications/initialized')).toEqual(['mcp-sdk']);
});
