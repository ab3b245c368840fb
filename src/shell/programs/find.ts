import path from 'node:path';
import { BOUNDS } from '../bounds.js';
import type { Entry } from '../disk.js';
import { matcher } from '../pattern.js';
import { listing, UNKNOWN_RESULT } from '../result.js';
import { both, isKnown, MAYBE, not, type Tristate, UNKNOWN } from '../unknown.js';
import { removeIfEmpty } from './files.js';
import { type Call, program } from './program.js';

/** A file under test. `shown` is its path as find prints it. */
type Candidate = Entry & { shown: string; pruned?: boolean };
/** `sure` is false if an earlier test with an unknown result, such as of size, may have excluded the file. */
type Test = (file: Candidate, sure: boolean) => Tristate;

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const WITHOUT_VALUE = /^-(depth|d|xdev|mount|follow|noleaf|daystart|true)$/;
const UNKNOWN_WITHOUT_VALUE = /^-(readable|writable|executable|nouser|nogroup|ls|quit)$/;

export const FIND = program('find', (call) => {
  const args = call.args.slice(call.args.findIndex((arg) => !/^-[HLPE]$/.test(arg)));
  const firstTest = args.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = firstTest < 0 ? args : args.slice(0, firstTest);
  const search = new Search(call, firstTest < 0 ? [] : args.slice(firstTest));
  const run = (): string => search.run(starts.length > 0 ? starts : ['.']);
  if (!search.acts) return listing(call.shell.disk, run);
  run();
  return UNKNOWN_RESULT;
});

/** A find expression, and one run of it. */
class Search {
  acts = false;
  private readonly test: Test;
  private at = 0;
  private depths = { min: 0, max: Number.POSITIVE_INFINITY };
  private printsByDefault = true;
  private output = '';
  private readonly toDelete: string[] = [];

  constructor(
    private readonly call: Call,
    private readonly words: string[],
  ) {
    const test = this.alternatives();
    this.test = this.printsByDefault ? all([test, this.printer('\n')]) : test;
  }

  run(starts: string[]): string {
    const { shell } = this.call;
    this.output = '';
    for (const start of starts) {
      if (!isKnown(shell.resolve(start))) this.output += `${UNKNOWN}\n`;
      shell.disk.walk(shell.resolve(start), BOUNDS.walk, (entry) => {
        const shown = entry.relative ? `${start.replace(/\/$/, '')}/${entry.relative}` : start;
        const file: Candidate = { ...entry, shown };
        if (!shell.budget.afford(this.words.length)) return 'prune';
        if (entry.depth >= this.depths.min) this.test(file, true);
        return file.pruned || entry.depth >= this.depths.max ? 'prune' : undefined;
      });
    }
    // Deepest first, since -delete takes a folder only once it is empty.
    for (const file of this.toDelete.splice(0).reverse()) removeIfEmpty(shell, file);
    return this.output;
  }

  private alternatives(): Test {
    const tests = [this.conjunction()];
    while (this.accept('-o', '-or')) tests.push(this.conjunction());
    return negated(all(tests.map(negated)));
  }

  private conjunction(): Test {
    const tests: Test[] = [];
    while (this.at < this.words.length && !['-o', '-or', ')'].includes(this.words[this.at] ?? '')) {
      if (!this.accept('-a', '-and')) tests.push(this.term());
    }
    return all(tests);
  }

  private term(): Test {
    const { budget } = this.call.shell;
    if (this.accept('!', '-not')) return negated(budget.nested(() => this.term()) ?? (() => undefined));
    if (!this.accept('(')) return this.primary(this.next());
    const group = budget.nested(() => this.alternatives());
    this.accept(')');
    return group ?? (() => undefined);
  }

  private primary(name: string): Test {
    if (WITHOUT_VALUE.test(name)) return () => true;
    if (UNKNOWN_WITHOUT_VALUE.test(name)) return () => undefined;
    switch (name) {
      case '-name':
      case '-iname':
        return patternTest(this.next(), name, ({ shown }) => path.basename(shown));
      case '-path':
      case '-ipath':
      case '-wholename':
        return patternTest(this.next(), name, ({ shown }) => shown);
      case '-type': {
        const letters = this.next();
        return ({ kind }) => letters.includes(kind === 'file' ? 'f' : 'd');
      }
      case '-mindepth':
      case '-maxdepth':
        this.depths[name === '-mindepth' ? 'min' : 'max'] = Number(this.next());
        return () => true;
      case '-mtime':
      case '-mmin':
        return this.olderThan(this.next(), name === '-mtime' ? DAY_MS : MINUTE_MS);
      case '-regex':
      case '-iregex':
        // This test selects by name but is not evaluated. Assuming that every file matches would refuse harmless
        // commands.
        this.next();
        return () => false;
      case '-empty':
        // Match only empty folders: file sizes are not simulated, and deleting an empty file loses no work.
        return (file) => file.kind === 'directory' && this.call.shell.disk.list(file.path).length === 0;
      case '-prune':
        return (file, sure) => {
          file.pruned = sure;
          return true;
        };
      case '-print':
      case '-print0':
        return this.printer(name === '-print' ? '\n' : '\0');
      case '-printf':
        this.next();
        return this.action(false, () => {
          this.output = UNKNOWN;
        });
      case '-delete':
        return this.action(true, ({ shown }) => void (shown !== '.' && this.toDelete.push(shown)));
      case '-exec':
      case '-execdir':
        return this.exec(name === '-execdir');
      default:
        this.next();
        return () => undefined;
    }
  }

  /**
   * Rules out files that are too young for `+n`, and leaves the rest open, since finds differ in how they
   * round. A folder's time says nothing of the work in it, so it is never ruled out.
   */
  private olderThan(amount: string, unit: number): Test {
    const least = /^\+\d+$/.test(amount) ? Number(amount) * unit : -Infinity;
    return ({ kind, path: file }) => {
      const age = kind === 'file' ? this.call.shell.disk.ageOf(file) : undefined;
      return age !== undefined && age < least ? false : undefined;
    };
  }

  private printer(end: string): Test {
    return this.action(false, ({ shown }, sure) => {
      this.output += (sure ? '' : MAYBE) + shown + end;
    });
  }

  private exec(inItsFolder: boolean): Test {
    const { call } = this;
    const argv: string[] = [];
    while (this.at < this.words.length && !this.accept(';', ...(argv.at(-1) === '{}' ? ['+'] : []))) {
      argv.push(this.next());
    }
    const acts = call.acts(argv[0] ?? '');
    const run = this.action(acts, (file, sure) => {
      this.output = UNKNOWN;
      if (!acts || !call.shell.budget.mayRepeat) return;
      const operand = (sure ? '' : MAYBE) + (inItsFolder ? `./${path.basename(file.path)}` : file.shown);
      const scope = call.shell.fork(inItsFolder ? path.dirname(file.path) : undefined);
      const words = argv.map((word) => word.replaceAll('{}', () => operand));
      call.run(words, scope);
    });
    return (file, sure) => both(run(file, sure), undefined);
  }

  private action(acts: boolean, perform: (file: Candidate, sure: boolean) => void): Test {
    this.acts ||= acts;
    this.printsByDefault = false;
    return (file, sure) => {
      perform(file, sure);
      return true;
    };
  }

  private accept(...choices: string[]): boolean {
    const matched = choices.includes(this.words[this.at] ?? '');
    if (matched) this.at++;
    return matched;
  }

  private next(): string {
    return this.words[this.at++] ?? '';
  }
}

function patternTest(pattern: string, primary: string, textOf: (file: Candidate) => string): Test {
  const fold = (text: string): string => (primary.startsWith('-i') ? text.toLowerCase() : text);
  const matches = matcher(fold(pattern));
  return (file) => matches(fold(textOf(file)));
}

function negated(test: Test): Test {
  return (file, sure) => not(test(file, sure));
}

function all(tests: Test[]): Test {
  return (file, sure) =>
    tests.reduce<Tristate>(
      (truth, test) => truth !== false && both(truth, test(file, sure && !!truth)),
      true,
    );
}
