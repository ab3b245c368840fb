import type fs from 'node:fs';
import type { Environment } from '../lib/environment.js';
import { stampOf, tryStat } from './paths.js';

/** What a result was worked out from: a stamp for each path, and the value of each variable. */
export interface Inputs {
  files: Record<string, string>;
  variables: Record<string, string>;
}

/** Collects the inputs of a slow check, so that its result can be reused until one of them changes. */
export class InputTracker {
  readonly inputs: Inputs = { files: {}, variables: {} };
  /** Reading a variable through this notes it. */
  readonly env: Environment;

  constructor(env: Environment) {
    this.env = new Proxy(env, {
      get: (target, name) => {
        if (typeof name !== 'string') return undefined;
        this.inputs.variables[name] = target[name] ?? '';
        return target[name];
      },
    });
  }

  /** Call it before reading the path, or pass the stats from before: a change in between then counts as one. */
  note(file: string, stats = tryStat(file)): fs.Stats | undefined {
    this.inputs.files[file] ??= stampOf(stats);
    return stats;
  }
}

export function areUnchanged({ files, variables }: Inputs, env: Environment): boolean {
  return (
    Object.entries(variables).every(([name, value]) => (env[name] ?? '') === value) &&
    Object.entries(files).every(([file, stamp]) => stampOf(tryStat(file)) === stamp)
  );
}
