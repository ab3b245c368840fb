import { ENTRY_TREE } from '../entry-tree.js';
import type { RecordFormat } from '../transcript-format.js';

const FILE_NAME = /(?:^|[\\/])\d{4}-\d\d-\d\dT[\d-]{12}Z_([^\\/.]+)\.jsonl[^\\/]*$/;
const IN_OWN_FOLDER = /[\\/]\.pi[\\/]agent[\\/]sessions[\\/]/;
/** OpenClaw is built on pi, and gives a forked conversation the same kind of name. */
const IN_OPENCLAW_FOLDER = /[\\/]agents[\\/][^\\/]+[\\/]sessions[\\/][^\\/]+$/;

export const idInPath = (file: string): string | undefined => FILE_NAME.exec(file)?.[1];

/** No record shows whether pi or OpenClaw wrote it, so the file's path decides. */
export const pi: RecordFormat = {
  ...ENTRY_TREE,
  source: 'pi',
  recognises: (record, file = '') =>
    ENTRY_TREE.recognises(record) &&
    (IN_OWN_FOLDER.test(file) || (FILE_NAME.test(file) && !IN_OPENCLAW_FOLDER.test(file))),
};
