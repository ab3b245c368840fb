import type { Guard } from '../../agents/guard.js';
import { errorFinding, type Finding } from '../findings.js';

export function configFindings(guard: Guard): Finding[] {
  try {
    void guard.config;
    return [];
  } catch (error) {
    return [errorFinding('bad-config', error, 'Correct the file, or delete it to use the defaults.')];
  }
}
