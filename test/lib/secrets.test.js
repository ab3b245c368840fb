import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/lib/secrets.js';

// Built from parts, so that no scanner takes this file for a leak.
const body = (length) => 'aB3dE6gH9jK2mN5pQ8sT'.repeat(5).slice(0, length);
const TOKENS = [
  `sk-ant-api03-${body(40)}`,
  `sk-proj-${body(48)}`,
  `sk-${body(48)}`,
  `sk_live_${body(24)}`,
  `ghp_${body(36)}`,
  `github_pat_${body(60)}`,
  `glpat-${body(20)}`,
  `xoxb-123456-${body(24)}`,
  `AKIA${body(16).toUpperCase()}`,
  `AIza${body(35)}`,
  `npm_${body(36)}`,
  `hf_${body(34)}`,
  `eyJ${body(20)}.eyJ${body(30)}.${body(40)}`,
];

test.each(TOKENS)('masks %s in prose and in JSON', (token) => {
  expect(maskSecrets(`Use ${token}, please`)).toBe('Use [masked], please');
  expect(maskSecrets(JSON.stringify(`a\n${token}\n`))).toBe('"a\\n[masked]\\n"');
});

test.each([
  ['postgres://app:hunter2@db/x', 'postgres://app:[masked]@db/x'],
  [`-H "Authorization: Bearer ${body(12)}"`, '-H "Authorization: Bearer [masked]"'],
  [`aws_secret_access_key = ${body(40)}`, 'aws_secret_access_key = [masked]'],
  ['postgres://app:p@ss1word@db/x', 'postgres://app:[masked]@db/x'],
  ['["amqp://app:pw@mq","ada@example.com"]', '["amqp://app:[masked]@mq","ada@example.com"]'],
  ['password: "correct horse battery", user: "ada"', 'password: "[masked]", user: "ada"'],
  ['{\\"password\\":\\"pa$$word<1\\"}', '{\\"password\\":\\"[masked]\\"}'],
  ['DB_PASSWORD=correcthorse', 'DB_PASSWORD=[masked]'],
  ['{"apiKey": "correct-horse"}', '{"apiKey": "[masked]"}'],
  [
    `a\n-----BEGIN RSA ${'PRIVATE'} KEY-----\n${body(64)}\n-----END RSA PRIVATE KEY-----\nb`,
    'a\n[masked]\nb',
  ],
  [`-----BEGIN ${'PRIVATE'} KEY-----\n${body(64)}`, '[masked]'],
])('keeps what names the secret in %s', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
  expect(maskSecrets(masked)).toBe(masked);
});

test.each([
  'const token = readToken(request);',
  'the risk-assessment-for-the-next-quarter and a task-list',
  'commit 9fceb02d0ae598e95dc970b74767f19372d61af8',
  'https://example.com:8080/a@b',
  'GITHUB_TOKEN=$TOKEN',
  'password: string',
  'password: "$FROM_THE_SHELL"',
  'print("Password: " + typed + " was wrong")',
])('leaves %s alone', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test('copes with a run of megabytes after a prefix', () => {
  expect(maskSecrets(`ghp_${'a'.repeat(20_000_000)}`).slice(0, 9)).toBe('[masked]');
});
