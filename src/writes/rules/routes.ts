import { CLIENTS } from '../../hosts/registry.js';
import { matchesGlob } from '../../lib/globs.js';
import { isUnder } from '../../lib/relative-paths.js';
import type { Config } from '../../workspace/config.js';
import { ARTIFACTS_FOLDER, type ArtifactKind } from '../../workspace/layout.js';

const CONVENTIONAL_NAMES = [
  'readme|changelog|changes|history|agents|contributing|contributors|authors|maintainers|governance',
  'licen[sc]e|copying|notice|security|support|code[_-]of[_-]conduct',
  ...CLIENTS.flatMap(({ instructionsName }) => instructionsName ?? []),
];
const CONVENTIONAL = new RegExp(`^(${CONVENTIONAL_NAMES.join('|')})([._-][\\w.-]+)?\\.md$`, 'i');

/** First match wins; what matches none is code. */
const KINDS: [ArtifactKind, RegExp][] = [
  ['tests', /(^|\/)(tests?|specs?|__tests__)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$/i],
  ['notes', /(^|\/)notes?(\/|[._-])|\.(txt|log)$/i],
  ['docs', /(^|\/)docs?\/|\.(md|mdx|markdown|rst|adoc|pdf)$/i],
  ['scripts', /(^|\/)(scripts?|bin)\/|\.(sh|bash|zsh|fish|ps1|bat|cmd)$/i],
];

export interface RouteFacts {
  config: Pick<Config, 'routes' | 'routing'>;
  subagent: boolean;
  projectHasArtifactsFolder(): boolean;
}

/** Where in a session a new project path belongs by the routes, if anywhere. */
export function routeOf(relative: string, facts: RouteFacts): string | undefined {
  const { routes } = facts.config;
  if (routes) {
    const route = routes.find(({ glob }) => matchesGlob(glob, relative));
    return route && intoArtifacts(relative, route.kind ?? (isRootMarkdown(relative) ? 'docs' : undefined));
  }
  if (isUnder(relative, ARTIFACTS_FOLDER)) {
    return facts.projectHasArtifactsFolder() ? undefined : intoArtifacts(relative);
  }
  const stray = facts.subagent && isRootMarkdown(relative) && !CONVENTIONAL.test(relative);
  return stray ? intoArtifacts(relative, 'docs') : undefined;
}

export function routeByKind(relative: string): string {
  return intoArtifacts(relative, KINDS.find(([, pattern]) => pattern.test(relative))?.[0] ?? 'code');
}

function isRootMarkdown(relative: string): boolean {
  return /^[^/]+\.md$/i.test(relative);
}

/** `docs/a.md` goes to `artifacts/docs/a.md`, not to `artifacts/docs/docs/a.md`. */
function intoArtifacts(relative: string, kind?: ArtifactKind): string {
  const names = relative.split('/');
  if (names[0] === ARTIFACTS_FOLDER) names.shift();
  if (kind && names[0] !== kind) names.unshift(kind);
  return [ARTIFACTS_FOLDER, ...names].join('/');
}
