// Judges an undo by doing the work again without the undone changes, on the program's tree.
import { print } from './languages.js';

/** Whether `text` is what the file would be without these entries of the log. */
export function isRight(work, entries, text) {
  // If all the later work came to nothing, the file must be as it was before the change.
  const [{ before, after }] = entries[0].change.files;
  if (entries.length === 1 && after === work.version && text === work.read(before).toString()) return true;
  const programs = programsWithout(work, entries);
  const parts = new Set(programs.flatMap((program) => work.lines(program).map(({ part }) => part)));
  const mixed = work.log.some(({ change, operations }) => operations.length === 0 && !change.byGit);
  // A part that comes back has the layout that it had then, so after a formatter only the code is compared.
  const plain = (source) => (mixed ? withoutLayout(source, work.language) : source);
  const style = mixed ? { formatted: parts, reindented: true } : work.style;
  const printed = (program) =>
    print(work.language, program, style)
      .map((line) => `${line.text}\n`)
      .join('');
  return programs.some((program) => plain(printed(program)) === plain(text));
}

function withoutLayout(source, { close }) {
  const unwrapped = source.replace(
    /fetch\(([^)]*)\)/g,
    (_, values) => `fetch(${values.replace(/\s|,\s*$/g, '')})`,
  );
  return unwrapped
    .replace(/;$/gm, '')
    .replaceAll("'", '"')
    .replace(close ? /^[ \t]+/gm : /(?!)/, '');
}

/**
 * Every program that the other operations lead to. There are several where something was put into a gap which the
 * undone change had made, since it could then have gone on either side of what comes back.
 */
function programsWithout({ first, log, program: now }, entries) {
  let programs = [first];
  for (const { operations } of log.filter((entry) => !entries.includes(entry)))
    for (const operation of operations)
      programs = programs.flatMap((program) => outcomes(program, operation));
  // Others' work that is in the file must stay. If it rests on undone work, only a conflict is right.
  const others = log.filter((entry) => !entries.includes(entry)).flatMap(({ operations }) => operations);
  const undone = entries.flatMap(({ operations }) => operations);
  const present = statementsOf(now);
  const needed = others.filter(({ within, add, edit, version }) =>
    present.some((one) => within && (one.id === add?.id || (one.id === edit && one.version === version))),
  );
  if (
    needed.some(
      ({ edit, was }) => edit && undone.some((other) => other.edit === edit && other.version === was),
    )
  )
    return [];
  return programs.filter((program) =>
    needed.every(({ add, edit }) => statementsOf(program).some(({ id }) => id === (edit ?? add.id))),
  );
}

function statementsOf(program) {
  return program.flatMap(({ body }) => body);
}

function outcomes(list, { within, ...operation }) {
  const { add, remove, move, edit, version } = operation;
  const index = list.findIndex(({ id }) => id === (within ?? remove ?? move ?? edit));
  if (index < 0 && (within || !add)) return [list];
  if (within)
    return outcomes(list[index].body, operation).map((body) => list.with(index, { ...list[index], body }));
  if (edit) return [list.with(index, { ...list[index], version })];
  const rest = add ? list : list.toSpliced(index, 1);
  if (remove) return [rest];
  const placed = placesIn(rest, operation).map((place) => rest.toSpliced(place, 0, add ?? list[index]));
  return move ? [...placed, ...mirrored(list, operation.mirror)] : placed;
}

/** Moving a function past others gives the same file as moving those past it, so a record may be read either way. */
function mirrored(list, mirror) {
  const indexes = list.flatMap(({ id }, index) => (mirror.passed.includes(id) ? index : []));
  if (indexes.length === 0) return [];
  const rest = [...list];
  const block = rest.splice(indexes[0], indexes.at(-1) + 1 - indexes[0]);
  return placesIn(rest, mirror).map((place) => rest.toSpliced(place, 0, ...block));
}

/** The places between the nearest of an operation's neighbours that are there. */
function placesIn(list, { after, before }) {
  const indexOf = (id) => list.findIndex((item) => item.id === id);
  const low = (after.map(indexOf).findLast((index) => index >= 0) ?? -1) + 1;
  const high = before.map(indexOf).find((index) => index >= 0) ?? list.length;
  // Undoing a move can part two neighbours, or turn them round. Next to either one is right then.
  if (low > high) return [low, high];
  return Array.from({ length: high - low + 1 }, (_, offset) => low + offset);
}
