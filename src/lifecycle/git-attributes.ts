// Git attributes that let branches merge what the guard appends. They are committed, so that a fresh clone has them.
import path from 'node:path';
import type { Step } from '../sessions/commit/intent.js';
import { lstatOf, readText } from '../workspace/files.js';
import { IGNORE_FILE, SUMMARY_FILE } from '../workspace/layout.js';

const ATTRIBUTES_FILE = '.gitattributes';
/** Version 0.1.0 wrote this, which keeps the attributes out of git. */
const HIDING_ATTRIBUTES = `/${IGNORE_FILE}\n/${ATTRIBUTES_FILE}\n`;

/** Two branches may each add an entry to one day's log. */
export function logMergeSteps(logs: string): Step[] {
  const ignore = path.join(logs, IGNORE_FILE);
  const steps: Step[] = [
    { do: 'create', path: path.join(logs, ATTRIBUTES_FILE), text: '*.md merge=union\n' },
  ];
  if (lstatOf(ignore)?.isFile() && readText(ignore) === HIDING_ATTRIBUTES)
    steps.push({ do: 'put', path: ignore, text: `/${IGNORE_FILE}\n` });
  return steps;
}

/** Lets git merge a newly created summary with the one that another branch holds. */
export function summaryMergeStep(sessionFolder: string): Step {
  return {
    do: 'create',
    path: path.join(sessionFolder, ATTRIBUTES_FILE),
    text: `/${SUMMARY_FILE} merge=union\n`,
  };
}
