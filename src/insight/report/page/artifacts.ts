import type { Session } from './data.js';
import { type Child, h, paged, section } from './dom.js';
import { number } from './format.js';

export function artifacts({ artifacts, artifactCount }: Session): Child {
  const item = (name: string): HTMLElement => {
    const cut = name.lastIndexOf('/') + 1;
    return h('li', {}, h('span.quiet', {}, name.slice(0, cut)), name.slice(cut));
  };
  const unlisted = artifactCount - artifacts.length;
  return section(
    `Artifacts (${number(artifactCount)})`,
    artifactCount === 0 ? h('p.empty', {}, 'None.') : paged('ul.artifacts', artifacts, item),
    unlisted > 0 && h('p.quiet', {}, `${number(unlisted)} more are in the session's folder.`),
  );
}
