import fs from 'node:fs';
import path from 'node:path';
import { decodeText, encodeText, encodingOf } from '../../lib/encoding.js';
import { errnoOf } from '../../lib/errors.js';
import {
  exists,
  lstatOf,
  readBytes,
  readText,
  rename,
  statOf,
  syncFolder,
  walk,
} from '../../workspace/files.js';
import { firstFree, IGNORE_FILE, METADATA_FILE, sessionIgnoreText } from '../../workspace/layout.js';
import { physicalPath, upward, within } from '../../workspace/paths.js';
import { appendEvents } from '../events.js';
import type { Fence } from './fence.js';
import { checkLinks, fileOf, type Intent, type Step } from './intent.js';

/** Carries out an intent from its first step. Every step may have been done already, wholly or by another. */
export async function applyIntent(fence: Fence, intent: Intent): Promise<void> {
  for (const [index, step] of intent.steps.entries()) {
    checkLinks(step);
    if (step.do !== 'event') await applyStep(fence, step);
    else {
      // A session kept by hand has no ignore file yet, and its record must not reach git.
      const ignore = path.join(step.path, IGNORE_FILE);
      if (!exists(ignore)) publish(fence, ignore, sessionIgnoreText('', true));
      const event = { at: intent.at, ...step.event, key: `${intent.id}.${index}` };
      appendEvents(step.path, [event], { durable: true, via: (file) => fence.through(file) });
    }
  }
}

/** A writer that died may have done a step and not synced it, and a step found done is skipped. */
export function syncIntent(root: string, { steps }: Intent): void {
  const files = steps.flatMap((step) =>
    step.do === 'move' ? [step.path, step.to] : physicalPath(fileOf(step)),
  );
  for (const folder of new Set(files.flatMap((file) => [...upward(path.dirname(file))]))) {
    if (within(root, folder) !== undefined && exists(folder)) syncFolder(folder);
  }
}

async function applyStep(fence: Fence, step: Exclude<Step, { do: 'event' }>): Promise<void> {
  switch (step.do) {
    case 'mkdir':
      return makeFolder(fence, step.path, step.mode);
    case 'create':
      return exists(step.path) ? undefined : publish(fence, step.path, step.text);
    case 'put':
      return publish(fence, step.path, step.text);
    case 'append':
      return appendOnce(fence, physicalPath(step.path), step.key, step.text);
    case 'move':
      return move(fence, step.path, step.to);
    case 'remove':
      return fence.remove(step.path);
    case 'prune':
      return prune(fence, step.path);
    case 'metadata':
      return changeMetadata(fence, step);
    case 'ignore': {
      const file = path.join(step.path, IGNORE_FILE);
      return publish(fence, file, sessionIgnoreText(readText(file) ?? '', step.active));
    }
  }
}

function publish(fence: Fence, file: string, data: string | Buffer, unchanged?: () => boolean): void {
  makeFolder(fence, path.dirname(file));
  fence.publish(file, data, unchanged);
}

function makeFolder(fence: Fence, folder: string, mode?: number): void {
  if (statOf(folder)?.isDirectory()) return;
  makeFolder(fence, path.dirname(folder));
  try {
    fs.mkdirSync(fence.through(folder), { mode });
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST' || !statOf(folder)?.isDirectory()) throw error;
  }
  syncFolder(path.dirname(folder));
}

/** People and agents write these files without the lock, so a change since the read starts the step over. */
function rewrite(fence: Fence, file: string, before: Buffer | undefined, after: string | Buffer): void {
  const empty = Buffer.alloc(0);
  publish(fence, file, after, () => (readBytes(file) ?? empty).equals(before ?? empty));
}

/** The earlier bytes stay as they are, and the new text follows their encoding and line ends. */
function appendOnce(fence: Fence, file: string, key: string, text: string): void {
  const before = readBytes(file) ?? Buffer.alloc(0);
  const existing = decodeText(before);
  const mark = `<!-- session-guard ${key} -->`;
  if (existing.includes(mark)) return;
  const gap = existing === '' ? '' : existing.endsWith('\n') ? '\n' : '\n\n';
  const section = `${gap}${text}\n\n${mark}\n`.replace(/\r?\n/g, existing.includes('\r\n') ? '\r\n' : '\n');
  rewrite(fence, file, before, Buffer.concat([before, encodeText(section, encodingOf(before))]));
}

function move(fence: Fence, from: string, to: string): void {
  if (!exists(from)) return;
  makeFolder(fence, path.dirname(to));
  // The planner chose a free name. If something has taken it since, both are kept.
  rename(fence.through(from), fence.through(firstFree(to, exists)));
  syncFolder(path.dirname(to));
  if (path.dirname(from) !== path.dirname(to)) syncFolder(path.dirname(from));
}

/** `rmdir` alone, so that a file written meanwhile keeps its folder. */
function prune(fence: Fence, top: string): void {
  if (!lstatOf(top)?.isDirectory()) return;
  const below = [...walk(top)].filter(({ stats }) => stats.isDirectory()).map((entry) => entry.path);
  for (const folder of [top, ...below].reverse()) {
    try {
      fs.rmdirSync(fence.through(folder));
    } catch (error) {
      if (errnoOf(error) !== 'ENOTEMPTY' && exists(folder)) throw error;
    }
  }
  syncFolder(path.dirname(top));
}

async function changeMetadata(fence: Fence, step: Extract<Step, { do: 'metadata' }>): Promise<void> {
  const { editMetadata, losesText } = await import('./metadata-edit.js');
  const file = path.join(step.path, METADATA_FILE);
  const before = readBytes(file);
  const text = before && decodeText(before);
  const after = editMetadata(text, step);
  if (after === text) return;
  if (before && (step.keepOriginal || losesText(text ?? '', after))) {
    const holdsOther = (copy: string): boolean => exists(copy) && !readBytes(copy)?.equals(before);
    publish(fence, firstFree(`${file}.original`, holdsOther), before);
  }
  rewrite(fence, file, before, after);
}
