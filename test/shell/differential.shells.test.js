import { test } from 'vitest';
import { expectAsPredicted } from './differential.js';

test('perl does what was predicted', () =>
  expectAsPredicted("perl -pi -e 's/^/x/' a.txt; perl -ne print b.txt"));
