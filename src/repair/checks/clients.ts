import type { Guard } from '../../agents/guard.js';
import { inspectClients } from '../../install/checks/clients.js';
import { byHand, type Finding } from '../findings.js';

export function clientFindings(guard: Guard): Finding[] {
  return inspectClients(guard).findings.map(({ code, message, remedy }) => ({
    code,
    message,
    sessions: [],
    ...byHand(remedy),
  }));
}
