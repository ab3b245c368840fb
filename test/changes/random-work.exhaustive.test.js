// Three agents and a person work at random in one repository. Every line's text says who really wrote it,
// so the record can be checked against the truth after each step.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writersOf } from '../../src/changes/blame.js';
import { modeOf } from '../../src/changes/rules/change.js';
import { encodeName } from '../../src/changes/store/names.js';
import { BlobReader } from '../../src/changes/store/objects.js';
import { effort } from '../support/effort.js';
import { gitState, project, tree } from './engine.js';

const AGENTS = ['ann', 'bob', 'cy'];
const TEXT_NAMES = [
  'a.txt',
  'b.txt',
  'src/c.txt',
  'src/deep/d.txt',
  '-odd "é" *.txt',
  'line\nbreak.txt',
  'crlf.txt',
];
const OTHER_NAMES = ['data.bin', 'link', 'src/tool.sh'];
const STEPS = 45;
const FIRST_SEED = Number(process.env.SEED ?? 1);
const SEEDS = Array.from(
  { length: Number(process.env.SEEDS ?? effort({ brief: 1, full: 30 })) },
  (_, n) => FIRST_SEED + n,
);

test.each(SEEDS)('the record stays true through random work, seed %i', (seed) => {
  const world = new World(seed);
  for (let step = 0; step < STEPS; step++) world.step();
  world.finish();
});

class World {
  count = 0;
  /** Agents whose long command is running, with the function that ends it. */
  running = new Map();
  /** For each line, the agents whose calls were running when it was written. */
  witnesses = new Map();
  /** Every mode and content that each path has really had. */
  states = new Set();
  trail = [];

  constructor(seed) {
    this.state = seed * 2654435761;
    const start = (name) =>
      [1, 2, 3, 4].map((n) => `base-${name}-${n}${name === 'crlf.txt' ? '\r' : ''}\n`).join('');
    this.engine = project({
      '.gitattributes': 'crlf.txt text eol=crlf\n',
      ...Object.fromEntries(['a.txt', 'src/c.txt', 'crlf.txt'].map((name) => [name, start(name)])),
    });
    this.box = this.engine.box;
    this.agents = Object.fromEntries(AGENTS.map((id) => [id, this.engine.agent(id)]));
    this.noteStates();
  }

  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  step() {
    const who = this.pick([...AGENTS, 'person']);
    const kinds = [
      'edit',
      'edit',
      'edit',
      'edit',
      'script',
      'script',
      'longCommand',
      'rename',
      'oddFile',
      'git',
      'git',
      'undo',
      'undo',
      'wreck',
    ];
    const kind = this.pick(kinds);
    this.trail.push(`${who} ${kind}`);
    this[kind](who);
    this.noteStates();
    this.checkBlame();
  }

  /** Does `work` as a call of an agent's, or by hand. */
  as(who, call, work) {
    const noted = () => {
      work();
      this.noteStates();
    };
    return who === 'person' ? noted() : this.agents[who].around(call, noted);
  }

  textFiles() {
    return TEXT_NAMES.filter((name) => this.box.exists(name));
  }

  edited(who, name) {
    const old = this.box.exists(name) ? this.box.read(name) : '';
    const lines = old.split('\n').filter(Boolean);
    const fresh = Array.from({ length: this.below(3) }, () => `${who}-${++this.count}`);
    for (const line of fresh) this.witnesses.set(line, new Set([who, ...this.running.keys()]));
    const end = name === 'crlf.txt' ? '\r' : '';
    lines.splice(this.below(lines.length + 1), this.below(2), ...fresh.map((line) => line + end));
    this.trail.push(`  ${JSON.stringify([name, lines])}`);
    return lines.map((line) => `${line}\n`).join('');
  }

  edit(who) {
    const name = this.pick(TEXT_NAMES);
    const content = this.edited(who, name);
    this.as(who, { tool: 'Write', changes: [{ action: 'write', path: name, content }] }, () =>
      this.box.write(name, content),
    );
  }

  script(who) {
    const work = () => {
      for (const name of new Set([this.pick(TEXT_NAMES), this.pick(TEXT_NAMES)]))
        this.box.write(name, this.edited(who, name));
    };
    if (this.running.has(who)) work();
    else this.as(who, { tool: 'Bash', command: './script' }, work);
  }

  longCommand(who) {
    if (who === 'person') return;
    const end = this.running.get(who);
    if (!end) this.running.set(who, this.agents[who].begin({ tool: 'Bash', command: 'npm test' }));
    else if (this.below(3) > 0) end();
    else this.agents[who].endTurn();
    if (end) this.running.delete(who);
  }

  rename(who) {
    const [from, to] = [
      this.pick(this.textFiles()),
      this.pick(TEXT_NAMES.filter((name) => !this.box.exists(name))),
    ];
    if (!from || !to || [from, to].includes('crlf.txt')) return;
    this.trail.push(`  ${JSON.stringify([from, to])}`);
    // A person's several edits between two looks are one change, in which a rename cannot always be seen.
    this.engine.look();
    this.as(who, { tool: 'Bash', command: './move' }, () => {
      fs.mkdirSync(path.dirname(this.box.path(to)), { recursive: true });
      fs.renameSync(this.box.path(from), this.box.path(to));
    });
    this.engine.look();
  }

  oddFile(who) {
    const name = this.pick(OTHER_NAMES);
    const file = this.box.path(name);
    this.as(who, { tool: 'Bash', command: './build' }, () => {
      fs.rmSync(file, { force: true });
      if (this.below(4) === 0) return;
      if (name === 'link') return fs.symlinkSync(`nowhere/${++this.count}`, file);
      this.box.write(name, Buffer.from([0, 255, 13, 10, ++this.count, this.below(256)]));
      fs.chmodSync(file, this.pick([0o600, 0o644, 0o755]));
    });
  }

  git(who) {
    const command = this.pick([
      'git add -A && git commit -qm Work',
      'git add -A && git commit -qm Work',
      'git stash -q',
      'git stash -qu',
      'git stash pop -q || git reset -q --hard',
      'git stash apply -q || git reset -q --hard',
      'git reset -q --hard',
    ]);
    this.trail.push(`  ${command}`);
    this.as(who, { tool: 'Bash', command }, () => this.engine.sh(`{ ${command}; } || true`));
  }

  /** A script ruins every file, and its undo must bring back every byte. */
  wreck(who) {
    if (who === 'person' || this.running.size > 0) return;
    const before = tree(this.box.root);
    const changes = this.as(who, { tool: 'Bash', command: './wreck' }, () => {
      for (const name of [...TEXT_NAMES, ...OTHER_NAMES]) {
        fs.rmSync(this.box.path(name), { force: true });
        if (this.below(2)) this.box.write(name, Buffer.from([0, 1, ++this.count]));
      }
    });
    for (const change of changes) expect(this.engine.undoChange(change).conflicts, this.story()).toEqual([]);
    expect(tree(this.box.root), this.story()).toEqual(before);
  }

  undo(who) {
    this.engine.look();
    const [before, git] = [this.lines(), gitState(this.box.root)];
    const named = this.engine.changes().filter(({ certainty, undoes }) => certainty === 'named' && !undoes);
    const change = this.pick(named);
    if (!change) return;
    const whole = who === 'person';
    const likely = new Set(
      this.blamed()
        .filter(({ writer }) => writer?.agent === change.agent && writer.certainty === 'observed')
        .map(({ text }) => text),
    );
    const files = tree(this.box.root);
    const outcome = whole ? this.engine.undoAgent(change.agent) : this.engine.undoChange(change);
    this.trail.push(
      `  ${whole ? change.agent : JSON.stringify(change.files)} -> ${JSON.stringify(outcome.restored)}`,
    );
    const after = this.lines();
    const gone = before.filter((line) => !after.includes(line));
    const others = gone.filter(
      (line) => !line.startsWith(`${change.agent}-`) && !(whole && likely.has(line)),
    );
    expect(others, this.story()).toEqual([]);
    expect(gitState(this.box.root)).toEqual(git);
    this.noteStates();
    if (!outcome.id || this.below(2)) return;
    this.trail.push('  and back');
    expect(this.engine.undoChange(outcome).conflicts, this.story()).toEqual([]);
    expect(tree(this.box.root), this.story()).toEqual(files);
  }

  lines() {
    return this.textFiles().flatMap((name) => this.box.read(name).split(/\r?\n/).filter(Boolean));
  }

  blamed() {
    return this.textFiles().flatMap((name) => writersOf(this.engine.record, name));
  }

  checkBlame() {
    for (const { text, writer } of this.blamed()) {
      if (!writer) continue;
      const [author, witnesses] = [text.split('-')[0], this.witnesses.get(text)];
      const claim = `${text} is put down to ${JSON.stringify(writer)}\n${this.story()}`;
      if (writer.certainty === 'named') expect(writer.agent, claim).toBe(author);
      if (writer.certainty === 'outside') expect(AGENTS, claim).not.toContain(author);
      if (writer.certainty === 'observed')
        expect(
          [...(witnesses ?? [])].filter((id) => id !== 'person'),
          claim,
        ).toEqual([writer.agent]);
      if (writer.certainty === 'shared') expect([...writer.candidates, 'person'], claim).toContain(author);
    }
  }

  noteStates() {
    for (const [name, state] of Object.entries(tree(this.box.root)))
      this.states.add(`${name} ${state.replace(/^120777/, '120000')}`);
  }

  finish() {
    const blobs = new BlobReader(this.engine.record);
    const files = this.engine.changes().flatMap((change) => change.files);
    expect(files.length).toBeGreaterThan(STEPS / 3);
    for (const { path: name, before, after } of files) {
      for (const version of [before, after].filter(Boolean)) {
        const state = `${encodeName(name).toString('latin1')} ${modeOf(version).toString(8)} ${blobs.read(version)?.toString('latin1')}`;
        expect(this.states.has(state), `${state}\n${this.story()}`).toBe(true);
      }
    }
    expect(this.engine.warnings).toEqual([]);
  }

  story() {
    return this.trail.join('\n');
  }
}
