// What other features may use of journal/.
export { appendMessages } from './journal/append.js';
export { damageReporter } from './journal/damage.js';
export {
  everyPlace,
  historyFolder,
  JOURNAL_EXTENSION,
  journalAt,
  journalNames,
  journalsIn,
  journalsOf,
  listJournals,
} from './journal/files.js';
export { decodeLine } from './journal/format.js';
export { LiveJournal, type LiveMessage } from './journal/live.js';
export { readJournal } from './journal/reader.js';
export { replaceMessages } from './journal/replace.js';
export { isOfAgents } from './journal/session-timeline.js';
