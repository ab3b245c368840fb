// The entry of dist/launcher.cjs, which the executables start.
import { loadBundle } from '../bundles.js';

// For the build, which warms the code caches.
export { loadBundle };

export function launch(argv: string[]): Promise<void> {
  return loadBundle<typeof import('./main.js')>(bundleFor(argv)).main(argv);
}

function bundleFor([command = '', ...rest]: string[]): 'cli' | 'glance' | 'recall' {
  // Shell prompts run these two all the time, so their plain forms have a bundle that holds no other command.
  if (/^status(line)?$/.test(command) && rest.every((word) => word === '--json')) return 'glance';
  return command === 'recall' ? 'recall' : 'cli';
}
