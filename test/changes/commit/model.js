// A project as a tree of files, functions and statements. Each part remembers the operations that made, rewrote and
// removed it, so the model knows without comparing any text what a commit of some operations must hold.
import { createHash } from 'node:crypto';

const VERBS = ['load', 'save', 'price', 'ship', 'refund', 'audit'];
/** Statements whose text is the same wherever they are. */
const STOCK = ['  if (!order) {\n    return null;\n  }', '  log(order);'];
const FIRST = { isCommitted: true };

const held = (values, has) => values.findLast(({ op }) => has(op));
const all = () => true;
const standing = (parts, has = all) => parts.filter(({ values }) => held(values, has)?.value !== undefined);
const part = (op, value, more) => ({ values: [{ op, value }], parts: [], ...more });

export class Model {
  ops = [];
  count = 0;

  constructor(seed, { isUnborn }) {
    this.state = createHash('sha1').update(`${seed}`).digest().readUInt32BE();
    this.files = isUnborn
      ? []
      : ['js', 'js', 'crlf', 'filtered', 'bin'].map((kind) => this.newFile(FIRST, kind));
  }

  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  statement() {
    return `  order.${this.pick(VERBS)}(${++this.count});`;
  }

  newFunction(op) {
    const parts = [
      part(op, this.statement()),
      part(op, this.pick(STOCK), { isStock: true }),
      part(op, this.statement()),
    ];
    return part(op, `export function ${this.pick(VERBS)}${++this.count}(order) {`, { parts });
  }

  newFile(op, kind) {
    const id = ++this.count;
    const parts = kind === 'bin' ? [part(op, `\0\xff${id}`)] : [this.newFunction(op), this.newFunction(op)];
    return part(op, `src/${id}.${kind}`, { kind, id, parts, modes: [{ op, value: 0o644 }] });
  }

  /** One random operation. `needs` are the earlier ones without which it cannot be committed. */
  act(author, { onlyLines = false } = {}) {
    const op = { author, needs: [] };
    this.ops.push(op);
    const files = standing(this.files);
    // Most work goes to one file, so that the agents meet.
    const file = this.below(2) ? files[0] : this.pick(files);
    const action = this.pick([
      'add',
      'add',
      'insert',
      'insert',
      'edit',
      'edit',
      'edit',
      'cut',
      'remove',
      'file',
    ]);
    const rewrite = (target, value) => {
      op.needs.push(target.values.at(-1).op);
      target.values.push({ op, value });
    };
    const insert = (parts, added) =>
      parts.splice(parts.indexOf(this.pick([undefined, ...standing(parts)])) + 1, 0, added);
    const makersOf = ({ parts }) =>
      standing(parts).flatMap((inner) => [inner.values.at(-1).op, ...makersOf(inner)]);
    const onFile = !file
      ? 'create'
      : action === 'file' && !onlyLines && this.pick(['create', 'rename', 'chmod', 'delete']);
    if (onFile === 'create') {
      this.files.push(this.newFile(op, this.pick(['js', 'crlf', 'filtered', 'bin'])));
      return;
    }
    op.needs.push(file.values[0].op);
    const fn = this.pick(standing(file.parts));
    const statements = standing(fn.parts).filter(({ isStock }) => !isStock);
    const isSettled = (values) => values.at(-1).op.isCommitted;
    if (onFile === 'rename' && isSettled(file.values)) rewrite(file, `lib/${++this.count}.${file.kind}`);
    else if (onFile === 'chmod' && isSettled(file.modes))
      file.modes.push({ op, value: file.modes.at(-1).value ^ 0o111 });
    else if (onFile === 'delete' && isSettled(file.values) && this.isClean(file)) rewrite(file, undefined);
    else if (file.kind === 'bin') rewrite(fn, `\0\xff${++this.count}`);
    else if (action === 'add') insert(file.parts, this.newFunction(op));
    else if (action === 'remove' && standing(file.parts).length > 1 && this.isClean(fn)) {
      op.needs.push(...makersOf(fn));
      rewrite(fn, undefined);
    } else if (
      action === 'cut' &&
      statements.length > 1 &&
      statements.every(({ values }) => isSettled(values))
    )
      rewrite(this.pick(statements), undefined);
    else if (action === 'edit') rewrite(this.pick(statements), this.statement());
    else {
      op.needs.push(fn.values[0].op);
      insert(fn.parts, part(op, this.statement()));
    }
  }

  isClean({ values, modes = [], parts }) {
    return (
      [...values, ...modes].every(({ op }) => op.isCommitted) && parts.every((inner) => this.isClean(inner))
    );
  }

  /** Each file's id, mode and text by its path, with only the operations for which `has` holds. */
  render(has = all) {
    const textOf = ({ values }) => held(values, has).value;
    const functionText = (fn) => [textOf(fn), ...standing(fn.parts, has).map(textOf), '}\n'].join('\n');
    const entries = standing(this.files, has).map((file) => {
      const { kind, id, parts, modes } = file;
      const text =
        kind === 'bin'
          ? textOf(parts[0])
          : [`// Module ${id}\n`, ...standing(parts, has).map(functionText)].join('\n');
      return [textOf(file), { id, kind, mode: held(modes, has).value, text }];
    });
    return new Map(entries);
  }
}
