// Three agents work on one file of ordinary functions. The model keeps the program as a tree and never compares
// texts, so it knows independently of the engine who wrote each part and what the file would be without a change.
import { createHash } from 'node:crypto';
import { uncommittedSteps } from '../../../src/changes/rules/committed.js';
import { fileHistories } from '../../../src/changes/rules/file-history.js';
import { LineHistory } from '../../../src/changes/rules/line-history.js';
import { revert } from '../../../src/changes/rules/revert.js';
import { LANGUAGES, print } from './languages.js';

const AGENTS = ['ann', 'bob', 'cy'];
const VERBS = ['load', 'save', 'price', 'ship', 'refund', 'audit', 'merge', 'split', 'notify', 'archive'];
const NOUNS = ['cart', 'invoice', 'parcel', 'coupon', 'address', 'stock', 'receipt', 'account'];
/** Statements whose text is the same wherever they are. */
const STOCK = ['guard', 'loop', 'log'];
const ACTIONS = [
  ...['addFunction', 'addFunction', 'removeFunction', 'removeFunction', 'replaceFunction', 'moveFunction'],
  ...['addStatement', 'addStatement', 'removeStatement', 'editStatement', 'editStatement', 'twoEdits'],
  ...['format', 'stash', 'stash', 'commit'],
];

export class Work {
  /** Each recorded change, with the operations on the tree that it was. */
  log = [];
  blobs = new Map();
  writers = new Map();
  hadStock = new Set();
  style = { formatted: new Set(), reindented: false };
  head = 'first';
  count = 0;

  constructor(seed, actions = 6) {
    this.state = createHash('sha1').update(`${seed}`).digest().readUInt32BE();
    this.language = LANGUAGES[seed % LANGUAGES.length];
    this.first = Array.from({ length: 3 + this.below(3) }, () => this.newFunction());
    this.program = this.first;
    this.committed = { program: this.program, style: this.style };
    this.version = this.store(this.text());
    for (let n = 0; n < actions; n++) this.act(this.pick(ACTIONS), this.pick(AGENTS));
    [this.history] = fileHistories(
      this.log.map(({ change }) => change),
      () => this.version,
      () => true,
    );
  }

  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  newStatement(kind = this.pick(['call', 'long'])) {
    const id = ++this.count;
    return { id, kind, name: `${this.pick(NOUNS)}${id}`, version: 0 };
  }

  newFunction() {
    const id = ++this.count;
    const body = STOCK.filter(() => this.below(2)).map((kind) => this.newStatement(kind));
    for (const { kind } of body) this.hadStock.add(`${id} ${kind}`);
    for (let n = 1 + this.below(2); n > 0; n--)
      body.splice(this.below(body.length + 1), 0, this.newStatement());
    if (this.below(3)) body.push(this.newStatement('return'));
    return { id, name: `${this.pick(VERBS)}_${this.pick(NOUNS)}${id}`, comment: this.below(2) === 0, body };
  }

  lines(program = this.program, style = this.style) {
    return print(this.language, program, style);
  }

  text(program, style) {
    return this.lines(program, style)
      .map(({ text }) => `${text}\n`)
      .join('');
  }

  store(text) {
    const version = `100644:${createHash('sha1').update(text).digest('hex')}`;
    this.blobs.set(version, Buffer.from(text));
    return version;
  }

  read = (version) => this.blobs.get(version);

  record(agent, fields, operations = [], hunks = undefined) {
    const [before, after] = [this.version, this.store(this.text())];
    if (before === after) return;
    const [id, at] = [`change-${this.log.length}`, new Date(this.log.length * 1000).toISOString()];
    const files = [{ path: this.language.path, before, after, hunks }];
    this.log.push({
      change: { id, at, agent, head: this.head, certainty: 'observed', tool: 'Bash', ...fields, files },
      operations,
    });
    this.version = after;
  }

  act(action, agent) {
    if (['format', 'stash', 'commit'].includes(action)) return this[action](agent);
    this.perform(this[action](), agent);
  }

  perform(operations, agent) {
    const before = this.lines();
    for (const operation of operations) this.program = apply(this.program, operation);
    for (const { part } of this.lines())
      if (!before.some((line) => line.part === part)) this.writers.set(part, agent);
    if (operations.length > 1 || this.below(2)) return this.record(agent, {}, operations);
    const tool = { certainty: 'named', tool: 'Edit', byEditTool: true };
    this.record(agent, tool, operations, [this.toolHunk(before, this.lines())]);
  }

  /** An edit tool is given the changed lines with up to three more on each side. */
  toolHunk(before, after) {
    const same = (a, b) => a && b && a.part === b.part && a.text === b.text;
    let [start, end] = [0, 0];
    while (same(before[start], after[start])) start++;
    while (
      start + end < Math.min(before.length, after.length) &&
      same(before.at(-1 - end), after.at(-1 - end))
    )
      end++;
    [start, end] = [Math.max(0, start - this.below(4)), Math.max(0, end - this.below(4))];
    return [start, before.length - start - end, start, after.length - start - end];
  }

  addFunction() {
    return [{ add: this.newFunction(), ...placeIn(this.program, this.below(this.program.length + 1)) }];
  }

  removeFunction() {
    return this.program.length > 2 ? [{ remove: this.pick(this.program).id }] : [];
  }

  replaceFunction() {
    const index = this.below(this.program.length);
    return [
      { add: this.newFunction(), ...placeIn(this.program, index + 1) },
      { remove: this.program[index].id },
    ];
  }

  moveFunction() {
    const moved = this.pick(this.program);
    const others = this.program.filter((other) => other !== moved);
    const [from, to] = [this.program.indexOf(moved), this.below(others.length + 1)];
    const passed = others.slice(Math.min(from, to), Math.max(from, to)).map(({ id }) => id);
    const rest = this.program.filter(({ id }) => !passed.includes(id));
    const mirror = { passed, ...placeIn(rest, rest.indexOf(moved) + Number(to < from)) };
    return [{ move: moved.id, mirror, ...placeIn(others, to) }];
  }

  addStatement({ id, body } = this.pick(this.program)) {
    // A statement that is typed again where it had been is rightly taken for the same one, so none is.
    const kind = this.pick([undefined, ...STOCK.filter((stock) => !this.hadStock.has(`${id} ${stock}`))]);
    this.hadStock.add(`${id} ${kind}`);
    const places = body.length + Number(body.at(-1).kind !== 'return');
    return [{ within: id, add: this.newStatement(kind), ...placeIn(body, this.below(places)) }];
  }

  removeStatement({ id, body } = this.pick(this.program)) {
    return body.length > 1 ? [{ within: id, remove: this.pick(body).id }] : [];
  }

  editStatement({ id, body } = this.pick(this.program)) {
    const statement = this.pick(body.filter(({ kind }) => kind === 'call' || kind === 'long'));
    if (!statement) return [];
    const version = ++this.count;
    // An edit of one value keeps the statement's layout.
    if (this.style.formatted.has(`${statement.id}.${statement.version}`))
      this.style = {
        ...this.style,
        formatted: new Set([...this.style.formatted, `${statement.id}.${version}`]),
      };
    return [{ within: id, edit: statement.id, was: statement.version, version }];
  }

  /** One script changes two functions. */
  twoEdits() {
    const first = this.pick(this.program);
    return [first, this.pick(this.program.filter((other) => other !== first))].flatMap((target) =>
      this[this.pick(['addStatement', 'removeStatement', 'editStatement'])](target),
    );
  }

  format(agent) {
    this.style = { formatted: new Set(this.lines().map(({ part }) => part)), reindented: true };
    this.record(agent, {});
  }

  /** While the work is stashed, another agent may change and commit a function that the stash leaves alone. */
  stash(agent) {
    const { style } = this;
    let { program } = this;
    const stashed = this.log.filter(({ isCommitted }) => !isCommitted);
    const before = this.version;
    Object.assign(this, this.committed);
    this.record(agent, { byGit: true });
    const untouched = program.filter((one) => this.program.includes(one));
    const isMoved = stashed.some(({ operations }) => operations.some(({ move }) => move));
    if (
      this.version !== before &&
      untouched.length > 0 &&
      style === this.style &&
      !isMoved &&
      this.below(2)
    ) {
      const operations = this.addStatement(this.pick(untouched));
      this.perform(operations, this.pick(AGENTS));
      program = apply(program, operations[0]);
      this.commit();
      for (const entry of stashed) entry.isCommitted = false;
    }
    Object.assign(this, { program, style });
    this.record(agent, { byGit: true });
  }

  commit() {
    this.committed = { program: this.program, style: this.style };
    this.head = `commit-${this.log.length}`;
    for (const entry of this.log) entry.isCommitted = true;
  }

  /** The undos to try: of each change that was an edit, and of each agent's uncommitted work. */
  undos() {
    const edits = this.log.filter(({ operations }) => operations.length > 0);
    const committed = { head: this.head, file: this.committedFile() };
    const byAgent = AGENTS.map((agent) => ({
      entries: this.log.filter(
        ({ change, isCommitted }) => change.agent === agent && !change.byGit && !isCommitted,
      ),
      committed,
    }));
    return [
      ...edits.map((entry) => ({ entries: [entry] })),
      ...byAgent.filter(({ entries }) => entries.some((entry) => edits.includes(entry))),
    ];
  }

  committedFile() {
    const version = this.store(this.text(this.committed.program, this.committed.style));
    return { version, bytes: this.read(version) };
  }

  /** The engine's result: a text, or undefined for a conflict. */
  undo({ entries, committed }) {
    const [{ change: first }] = entries;
    const steps = committed
      ? uncommittedSteps(this.history, committed).filter(
          ({ change }) => change.agent === first.agent && !change.byGit,
        )
      : this.history.steps.filter(({ change }) => change === first);
    const { kind, target } = revert(this.history, steps, { read: this.read, committed });
    if (kind === 'conflict') return undefined;
    return (target?.merged?.bytes ?? this.read(target?.version ?? this.version)).toString();
  }

  /** The lines whose writer the engine has wrong, among those that only one part of the program could have printed. */
  wrongWriters() {
    if (!this.history) return [];
    const textsOf = ({ version }) => this.read(version).toString().split('\n').slice(0, -1);
    const tracked = LineHistory.from(this.history.steps[0].before, textsOf, this.history.steps);
    return this.lines().filter(({ part, text }, index) => {
      const isOwn = /_[a-z]+\d|fetch\(.*\)|^\s*[1-9]\d*,$/.test(text);
      return isOwn && tracked.lines[index].origin.writer?.agent !== this.writers.get(part);
    });
  }
}

/** A place in a list, as the ids that are before it and after it. */
function placeIn(list, index) {
  const ids = list.map(({ id }) => id);
  return { after: ids.slice(0, index), before: ids.slice(index) };
}

function apply(list, { within, ...operation }) {
  if (within)
    return list.map((item) => (item.id === within ? { ...item, body: apply(item.body, operation) } : item));
  const { add, remove, move, edit, version, after } = operation;
  if (edit) return list.map((item) => (item.id === edit ? { ...item, version } : item));
  const rest = list.filter(({ id }) => id !== (remove ?? move));
  return remove ? rest : rest.toSpliced(after.length, 0, add ?? list.find(({ id }) => id === move));
}
