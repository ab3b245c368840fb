// Coding conversations and questions about them. A model wrote both and labelled the answers. Topics come in
// groups that share words, and every conversation also has test logs that repeat the words of the others.
const user = (text) => ({ role: 'user', text });
const agent = (text) => ({ role: 'assistant', text });
const output = (text) => ({ role: 'tool', kind: 'tool-result', tool: 'Bash', text });

const TOPICS = {
  retries: {
    turns: [
      user('Uploads fail when the storage service is busy. Should the client try again by itself?'),
      agent('Yes: retry three times with exponential backoff and jitter, but only idempotent requests.'),
      user('Agreed. Put it in one place.'),
      agent('Done: retryPolicy in src/http/client.ts.'),
    ],
    questions: [
      'What did we decide about retries?',
      'where is retry_policy',
      'which requests are safe to repeat, the idempotent ones?',
    ],
  },
  webhooks: {
    turns: [
      user('A customer was charged twice, because the provider delivered one webhook two times.'),
      agent(
        'I store each event id in processed_events under a unique constraint, so a second delivery does nothing.',
      ),
    ],
    questions: [
      'why was a customer double charged',
      'ProcessedEvents table',
      'how do we handle duplicate webhook deliveries?',
    ],
  },
  flaky: {
    turns: [
      user('The checkout test fails about once in ten runs in CI.'),
      output(
        'Error: connect ECONNREFUSED 127.0.0.1:5432\n    at TCPConnectWrap.afterConnect (node:net:1555:16)',
      ),
      agent('The suite began before Postgres was ready. I added a health check to docker-compose.yml.'),
    ],
    questions: [
      'connect ECONNREFUSED 127.0.0.1:5432',
      'what made the checkout test flaky?',
      'who changed docker-compose.yml',
    ],
  },
  database: {
    turns: [
      user('Postgres or MongoDB for the orders service?'),
      agent(
        'I chose Postgres. Orders and payments must change in one transaction, and the reports are joins.',
      ),
    ],
    questions: ['why did we not choose MongoDB?', 'which database holds the orders'],
  },
  migration: {
    turns: [
      user("Last night's migration locked the users table for four minutes."),
      output('ERROR: canceling statement due to lock timeout'),
      agent(
        'Building the index took the lock. 0042_email_index.sql uses CREATE INDEX CONCURRENTLY from here on.',
      ),
    ],
    questions: [
      'canceling statement due to lock timeout',
      'how do we add indexes without locking',
      '0042_email_index',
    ],
  },
  tokens: {
    turns: [
      user('People are logged out at random.'),
      agent('Two tabs refresh the token at once, and the second refresh revokes the first.'),
      user('Can the tabs share one?'),
      agent('refreshAccessToken takes a Web Lock, in src/auth/client.ts.'),
    ],
    questions: [
      'what caused the random logouts between tabs?',
      'src/auth/client.ts',
      'refresh access token race',
    ],
  },
  cache: {
    turns: [
      user('Prices stay stale after an edit.'),
      agent('The Redis entry lived for an hour. An edit invalidates it, and PRICE_CACHE_TTL is 60 seconds.'),
    ],
    questions: ['how long are prices cached?', 'priceCacheTtl', 'cache invalidation'],
  },
  memory: {
    turns: [
      user('The export worker dies on large accounts.'),
      output('FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory'),
      agent('It built the whole CSV as one string. It streams rows through a cursor instead.'),
    ],
    questions: ['JavaScript heap out of memory', 'why do we stream the CSV exports?'],
  },
  undefined: {
    turns: [
      user('The basket page is blank for guests.'),
      output(
        "TypeError: Cannot read properties of undefined (reading 'map')\n    at BasketList (src/ui/BasketList.tsx:18:22)",
      ),
      agent('A guest has no items array. It defaults to an empty one.'),
    ],
    questions: ["Cannot read properties of undefined (reading 'map')", 'basket list crash for a guest'],
  },
  zones: {
    turns: [
      user('Invoices made late in the evening carry the next day.'),
      agent("We format in UTC. I kept UTC in storage and format in the customer's time zone."),
    ],
    questions: ['wrong date on an invoice', 'do we store times in UTC?'],
  },
  limits: {
    turns: [
      user('One API key is flooding search.'),
      agent(
        'I added a token bucket: 100 requests a minute for each key, then HTTP 429 with a Retry-After header.',
      ),
    ],
    questions: ['how many requests per minute may a key make?', 'Retry-After', 'when do we answer 429'],
  },
  french: {
    turns: [
      user("La génération des reçus échoue quand l'adresse est vide."),
      agent("J'ai rendu l'adresse facultative dans le modèle."),
    ],
    questions: ['generation des recus', 'modele adresse facultative'],
  },
  japanese: {
    turns: [user('検索結果の並び順がおかしいです。'), agent('更新日時の降順で並べるように修正しました。')],
    questions: ['検索結果の並び順はどうなりましたか', '更新日時'],
  },
  chinese: {
    turns: [user('图片上传太慢了，怎么办？'), agent('我们决定先在浏览器里压缩图片，再分片上传。')],
    questions: ['为什么要压缩图片', '分片上传'],
  },
  release: {
    turns: [
      user('Ship 2.4.1.'),
      agent('Tagged and published. To roll back, run scripts/deploy.sh with the previous tag.'),
    ],
    questions: ['how do I roll a deployment back?', 'what did we ship on 15 March?'],
  },
};

const LOG =
  `retry client token cache index migration webhook checkout orders export basket invoice search database price
  request timeout memory deploy decide`.split(/\s+/);
const logs = (seed) =>
  Array.from({ length: 6 }, (_, run) => {
    const word = (step) => LOG[(seed + run * 7 + step) % LOG.length];
    const line = (_, step) =>
      `PASS test/${word(step)}.test.ts > ${word(step * 3)} ${word(step * 5)} (${step + 3} ms)`;
    return output(Array.from({ length: 8 }, line).join('\n'));
  });

const entries = Object.entries(TOPICS);

export const CODING = {
  conversations: entries.map(([id, { turns }], day) => ({
    id,
    at: new Date(Date.UTC(2026, 2, day + 1, 10)).toISOString(),
    turns: [...turns, ...logs(day)],
  })),
  questions: entries.flatMap(([id, { questions }]) =>
    questions.map((question) => ({ question, evidence: [id] })),
  ),
};
