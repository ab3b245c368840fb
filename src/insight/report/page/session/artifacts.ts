import { commandToCopy } from '../copy.js';
import type { Session } from '../data.js';
import { disclosure } from '../disclosure.js';
import { type Child, h, paged, section } from '../dom.js';
import { asMoment, asSize, number } from '../format.js';
import { markdown } from '../markdown.js';
import { narrowed } from '../search.js';
import { live, view } from '../view.js';
import { authorTags, includesAgent } from './authors.js';

type Artifact = Session['artifacts'][number];

const WITHHELD = {
  link: 'It is a link, which a report does not follow.',
  binary: 'It is not text.',
  large: 'It is too large to show.',
  unreadable: 'It could not be read.',
  'no-room': 'This report has no room for its text. A shorter period (--since) leaves more.',
};

export function artifacts(session: Session): Child {
  const { artifacts: all, artifactCount } = session;
  const list = (): Child => {
    const own = all.filter(
      ({ authors }) => !view.agent || includesAgent(authors, session.work.agents, view.agent),
    );
    const shown = narrowed(session, view.filter, own);
    const reach = shown.findIndex(({ name }) => name === view.artifact);
    return [
      paged('ul.artifacts', shown, (artifact) => h('li', {}, row(session, artifact)), { reach }),
      shown.length < all.length &&
        h('p.note', {}, `The filter or the chosen agent hides ${number(all.length - shown.length)} more.`),
    ];
  };
  const unlisted = artifactCount - all.length;
  return section(
    `Artifacts (${number(artifactCount)})`,
    artifactCount === 0 ? h('p.empty', {}, 'None.') : live(['filter', 'agent'], list),
    unlisted > 0 && h('p.note', {}, `${number(unlisted)} more are in the session's folder.`),
  );
}

function row(session: Session, artifact: Artifact): HTMLElement {
  const { name, authors, atMs, bytes } = artifact;
  const cut = name.lastIndexOf('/') + 1;
  const heading = [
    h('code.name', {}, h('span.quiet', {}, name.slice(0, cut)), name.slice(cut)),
    h('span.facts', {}, authorTags(authors, session.work.agents, 'id'), h('time', {}, asMoment(atMs))),
  ];
  return disclosure('artifact', name, heading, () => [
    h(
      'p.note',
      {},
      h('code', {}, `${session.folder}/artifacts/${name}`),
      ' · ',
      h('span.bytes', {}, asSize(bytes)),
    ),
    content(artifact),
  ]);
}

function content({ name, text, withheld }: Artifact): Child {
  if (withheld) return h('p.empty', {}, WITHHELD[withheld]);
  if (text === undefined)
    return h(
      'p.empty',
      {},
      'Its text is only in a private report: ',
      commandToCopy('session-guard report --changes'),
    );
  if (text.trim() === '') return h('p.empty', {}, 'It is empty.');
  return h('div.text', {}, /\.(md|markdown)$/i.test(name) ? markdown(text) : h('pre', {}, text));
}
