import { pauseHooks } from '../../install/hooks-off.js';
import { init, inspectInstall, uninstall } from '../../install/operations.js';
import { callback, flag, guard, kind, options, texts } from './arguments.js';
import { operation } from './operation.js';

const statusLine = kind('true, false or a function', (value) =>
  ['boolean', 'function'].includes(typeof value),
);

export const setupOperations = {
  init: operation(init, {
    guard,
    options: options({
      user: flag,
      dryRun: flag,
      hosts: texts,
      offerHost: callback,
      replace: flag,
      statusLine,
      mcp: flag,
    }),
  }),
  uninstall: operation(uninstall, {
    guard,
    options: options({ user: flag, dryRun: flag }),
  }),
  inspectInstall: operation(inspectInstall, { guard }),
  pauseHooks: operation(pauseHooks, { guard, paused: flag }),
};
