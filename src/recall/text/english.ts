import { stemmer } from 'stemmer';

const list = (words: string): string[] => words.trim().split(/\s+/);

/** Forms that a suffix stemmer cannot join. A question asks "did we choose", and the answer says "chose". */
const IRREGULAR = new Map(
  list(`
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    child/children choose/chose/chosen come/came decide/decision/decisions draw/drew/drawn drive/drove/driven
    eat/ate/eaten fail/failure/failures fall/fell/fallen feel/felt find/found fly/flew/flown forget/forgot/forgotten
    freeze/froze/frozen get/got/gotten give/gave/given go/goes/went/gone grow/grew/grown hang/hung hear/heard
    hide/hid/hidden hold/held index/indices keep/kept know/knew/known lead/led learn/learnt lose/lost make/made
    mean/meant meet/met override/overrode/overridden overwrite/overwrote/overwritten pay/paid person/people
    rebuild/rebuilt rewrite/rewrote/rewritten run/ran say/said see/saw/seen sell/sold send/sent show/shown
    sleep/slept speak/spoke/spoken spend/spent stick/stuck take/took/taken teach/taught tell/told think/thought
    throw/threw/thrown understand/understood undo/undid/undone win/won write/wrote/written
  `).flatMap((forms) => {
    const [base = '', ...others] = forms.split('/');
    return others.map((form) => [form, base] as const);
  }),
);

/** `word` is in lower case. */
export function stem(word: string): string {
  if (STOP_WORDS.has(word) || !/^[a-z]+$/.test(word)) return word;
  const root = stemmer(IRREGULAR.get(word) ?? word);
  // A stem must not be a stop word, or "one" would match every "on", and "using" every "us".
  return STOP_WORDS.has(root) ? `${root}e` : root;
}

/** Stop words, and the endings of contractions. */
export const STOP_WORDS = new Set(
  list(`
    a about after again all also am an and any are as at be because been before being both but by can could d did
    didn do does doesn doing don during each ever for from had has have having he her here hers him his how i if in
    into is isn it its just ll m many me might more most much my no nor not of on or other our ours re s she should so
    some such t than that the their theirs them then there these they this those to too us ve very was wasn we were
    what when where which while who whom whose why will with would you your yours
  `),
);

/** Stems of the verbs that frame a question about the past. Its answer seldom repeats them. */
export const FRAMING_STEMS = new Set(
  list('agree ask decide describe discuss happen mention remember say talk tell').map(stem),
);
