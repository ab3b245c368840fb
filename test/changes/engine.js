import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { writersOf } from '../../src/changes/blame.js';
import { DEFAULT_LIMITS } from '../../src/changes/capture/recording.js';
import { beginCall, endCall, endCalls } from '../../src/changes/recorder.js';
import { kindOf } from '../../src/changes/rules/change.js';
import { selectChanges } from '../../src/changes/select.js';
import { locateRecord } from '../../src/changes/store/location.js';
import { applyUndo, prepareUndo } from '../../src/changes/undo/undo.js';
import { scratch } from '../support/scratch.js';

/** A workspace with these files, committed if it has a repository, and the recorder's first snapshot of it. */
export function project(files = {}, { git = true, snapshot = true, ...options } = {}) {
  const box = scratch({ git });
  for (const [name, content] of Object.entries(files)) box.write(name, content);
  if (git) {
    box.git('add', '--all');
    box.git('commit', '--quiet', '--allow-empty', '--message=Files');
  }
  const engine = engineIn(box, options);
  if (snapshot) engine.look();
  return engine;
}

/** Drives the recorder as the hooks do, in this process, while the calls themselves really happen. */
export function engineIn(box, { checkout = box.root, limits = {} } = {}) {
  const warnings = [];
  const recording = {
    record: locateRecord({ root: box.root, checkout }, box.env),
    limits: { ...DEFAULT_LIMITS, slowListing: 30_000, mostReading: 120_000, ...limits },
    now: () => new Date(),
    warn: (message) => warnings.push(message),
  };
  const { record } = recording;
  const at = (name) => path.join(checkout, name);
  const sh = (script) =>
    execFileSync('sh', ['-ec', script], { cwd: checkout, env: box.env, stdio: 'pipe' }).toString();

  const agent = (id, parent) => {
    const identity = { id, host: 'test', parent, subagent: Boolean(parent) };
    /** Opens a call, and returns the function that reports its end. */
    const begin = (call) => {
      const whole = {
        fullyKnown: Boolean(call.changes),
        ...call,
        changes: (call.changes ?? []).map((change) => ({ ...change, path: at(change.path) })),
      };
      beginCall(recording, identity, whole);
      return (outcome) => endCall(recording, identity, whole, outcome);
    };
    const around = (call, work) => {
      const end = begin(call);
      work();
      return end();
    };
    return {
      identity,
      begin,
      around,
      write: (name, content) =>
        around(
          {
            tool: 'Write',
            changes: [
              { action: 'write', path: name, content: typeof content === 'string' ? content : undefined },
            ],
          },
          () => box.write(at(name), content),
        ),
      edit: (name, from, to) =>
        around(
          { tool: 'Edit', changes: [{ action: 'edit', path: name, replacements: [{ from, to }] }] },
          () => fs.writeFileSync(at(name), fs.readFileSync(at(name), 'utf8').replace(from, to)),
        ),
      run: (command, changes) => around({ tool: 'Bash', command, changes }, () => sh(command)),
      endTurn: () => endCalls(recording, identity),
    };
  };

  const undo = (request, options = {}) => {
    const plan = prepareUndo(recording, { paths: [], ...request }, options);
    options.approve?.(plan);
    return { ...applyUndo(recording, plan, options), shared: plan.shared };
  };
  return {
    box,
    record,
    recording,
    warnings,
    sh,
    agent,
    look: () => agent('onlooker').endTurn(),
    changes: (filter) => selectChanges(record, filter),
    /** Each change as one line: certainty, who, and what it did to which files. */
    summary: () =>
      selectChanges(record).map(({ certainty, agent: id, candidates, byGit, files }) =>
        [
          certainty,
          id ?? candidates?.join('+'),
          byGit && 'git',
          ...files.map((file) => `${kindOf(file)}:${file.path}`),
        ]
          .filter(Boolean)
          .join(' '),
      ),
    blame: (name) => writersOf(record, name).map(({ text, writer }) => `${text}:${writer?.agent ?? '-'}`),
    undoLast: (paths, options) => undo({ kind: 'last', paths }, options),
    undoChange: ({ id }, options) =>
      undo(
        {
          kind: 'change',
          ids: [id],
          paths: selectChanges(record)
            .find((change) => change.id === id)
            .files.map((file) => file.path),
        },
        options,
      ),
    undoAgent: (id, options) => undo({ kind: 'work', work: { agent: id }, paths: [''] }, options),
  };
}

/** Every project file's mode and bytes, and every link's target, by its name in Latin-1. */
export function tree(root, folder = Buffer.alloc(0), files = {}) {
  const at = (name) => Buffer.concat([Buffer.from(`${root}/`), name]);
  for (const entry of fs.readdirSync(at(folder), 'buffer')) {
    const name = Buffer.concat([folder, entry]);
    const key = name.toString('latin1');
    if (['.git', '.session-guard', 'session-guard'].includes(key)) continue;
    const stats = fs.lstatSync(at(name));
    if (stats.isDirectory()) tree(root, Buffer.concat([name, Buffer.from('/')]), files);
    else
      files[key] =
        `${stats.mode.toString(8)} ${stats.isSymbolicLink() ? fs.readlinkSync(at(name), 'latin1') : fs.readFileSync(at(name), 'latin1')}`;
  }
  return files;
}

/** The project's own git files, which the record must never write. */
export function gitState(root) {
  return tree(path.join(root, '.git'));
}
