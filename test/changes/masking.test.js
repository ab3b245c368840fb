import { expect, test } from 'vitest';
import { maskerFor } from '../../src/changes/masking.js';
import { saveMarker } from '../../src/history/forgotten/markers.js';
import { scratch } from '../support/scratch.js';

function maskerAfterForgetting(text, raw) {
  const { workspace } = scratch().guard();
  saveMarker(workspace, { text }, new Date());
  return maskerFor(workspace, raw);
}

test('a forgotten text of several lines is blanked, and every line keeps its number', () => {
  const mask = maskerAfterForgetting('Otter\nLantern', true);
  expect(mask('a\r\nOtter\r\nLantern\r\nb')).toBe('a\r\n*****\r\n*******\r\nb');
});

test('forgetting the start of a key does not unmask the rest of it', () => {
  const mask = maskerAfterForgetting('ghp_Qm7Zt2');
  expect(mask(`use ghp_${'Qm7Zt2'.repeat(6)} here`)).toBe('use [masked] here');
});
