import { maskSecrets } from '../../lib/secrets.js';

const KEY_BEGINS = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/;

/** Masks secrets and keeps every line in its place, which `maskSecrets` does not for a private key. */
export function maskLines(lines: string[]): string[] {
  const whole = maskSecrets(lines.join('\n')).split('\n');
  if (whole.length === lines.length) return whole;
  let inKey = false;
  return lines.map((line) => {
    const masked = inKey && line !== '' ? '[masked]' : maskSecrets(line);
    inKey = (inKey || KEY_BEGINS.test(line)) && !line.includes('-----END ');
    return masked;
  });
}
