import { asString, objectOf } from '../../lib/json.js';
import { listOf } from './frame.js';

/** A content block as the journal keeps it. Pictures and sounds are named, and their bytes left out. */
export function blockText(value: unknown): string {
  const block = objectOf(value);
  if (block.type === 'text') return asString(block.text) ?? '';
  if (block.type === 'content') return blockText(block.content);
  const resource = objectOf(block.resource);
  const name = [block.uri, resource.uri, block.path, block.mimeType].find(asString);
  const label = `[${[asString(block.type) ?? 'unknown', name].filter(Boolean).join(' ')}]`;
  const text = asString(resource.text) ?? asString(block.newText);
  return text ? `${label}\n${text}` : label;
}

export function blocksText(blocks: unknown): string {
  return listOf(blocks).map(blockText).join('\n');
}

/** A tool's raw input or output; empty if there is nothing in it. */
export function rawText(value: unknown): string {
  if (typeof value === 'string') return value;
  const text = JSON.stringify(value ?? {});
  return text === '{}' ? '' : text;
}
