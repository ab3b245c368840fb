import type { Guard } from '../agents/guard.js';
import { stopServer } from '../server/control.js';
import { requireAdministrator } from '../sessions/active.js';
import { setHooksOff } from '../workspace/hooks-off.js';

/** Turns the hooks of this workspace off or on, on this machine only. */
export function pauseHooks(guard: Guard, paused: boolean): void {
  requireAdministrator(guard, `turn the guard's hooks ${paused ? 'off' : 'on'}`);
  setHooksOff(guard.workspace, paused);
  if (paused) stopServer(guard.workspace.checkout, guard.env);
}
