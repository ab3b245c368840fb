// Prints a program, which is a list of functions, in four languages. Each has two styles: as a person might type
// it, and as its usual formatter leaves it. Every printed line says which part of the program it comes from.

const braces = ({ comment, open, declare, condition, loop, quotes, semicolons, indents }) => ({
  comment,
  open,
  gap: 1,
  close: '}',
  indent: (formatted) => indents[Number(formatted)],
  quote: (formatted) => quotes[Number(formatted)],
  end: (formatted) => (semicolons[Number(formatted)] ? ';' : ''),
  declare,
  condition,
  loop,
});

export const LANGUAGES = [
  {
    path: 'src/orders.js',
    ...braces({
      comment: (text) => ['/**', ` * ${text}`, ' */'],
      open: (name) => `export function ${name}(input) {`,
      declare: (name) => `const ${name} =`,
      condition: (test) => `if (${test}) {`,
      loop: (list) => `for (const item of ${list}) {`,
      quotes: `'"`,
      semicolons: [false, true],
      indents: ['    ', '  '],
    }),
  },
  {
    path: 'orders.go',
    ...braces({
      comment: (text) => [`// ${text}`],
      open: (name) => `func ${name}(input Order) error {`,
      declare: (name) => `${name} :=`,
      condition: (test) => `if ${test} {`,
      loop: (list) => `for _, item := range ${list} {`,
      quotes: '""',
      semicolons: [false, false],
      indents: ['    ', '\t'],
    }),
  },
  {
    path: 'src/orders.rs',
    ...braces({
      comment: (text) => [`/// ${text}`, '#[inline]'],
      open: (name) => `pub fn ${name}<'a>(input: &'a Order) -> Outcome {`,
      declare: (name) => `let ${name} =`,
      condition: (test) => `if ${test} {`,
      loop: (list) => `for item in ${list} {`,
      quotes: '""',
      semicolons: [true, true],
      indents: ['  ', '    '],
    }),
  },
  {
    path: 'orders.py',
    gap: 2,
    comment: (text) => [`# ${text}`, '@traced'],
    open: (name) => `def ${name}(input):`,
    declare: (name) => `${name} =`,
    condition: (test) => `if ${test}:`,
    loop: (list) => `for item in ${list}:`,
    indent: () => '    ',
    quote: (formatted) => (formatted ? '"' : "'"),
    end: () => '',
  },
];

/** `style` has the ids of the parts that a formatter has been over, and one indentation for the whole file. */
export function print(language, functions, style) {
  const lines = [];
  for (const { id, name, comment, body } of functions) {
    const add = (part, text, depth = 0) =>
      lines.push({ part, text: language.indent(style.reindented).repeat(depth) + text });
    if (lines.length > 0) for (let blank = 0; blank < language.gap; blank++) lines.push({ text: '' });
    if (comment) for (const text of language.comment(`Handles ${name} for one order.`)) add(id, text);
    add(id, language.open(name));
    for (const statement of body) {
      const part = `${statement.id}.${statement.version}`;
      for (const [text, depth] of statementLines(language, statement, style.formatted.has(part)))
        add(part, text, depth + 1);
    }
    if (language.close) add(id, language.close);
  }
  return lines;
}

function statementLines(language, { kind, name, version }, formatted) {
  const [end, quote] = [language.end(formatted), language.quote(formatted)];
  const block = (opener, inner) => [
    [opener, 0],
    [inner + end, 1],
    ...(language.close ? [[language.close, 0]] : []),
  ];
  const values = ['input', `${quote}${name}${quote}`, `${version}`];
  switch (kind) {
    case 'guard':
      return block(language.condition('input.failed'), 'return input.error');
    case 'loop':
      return block(language.loop('input.items'), 'check(item)');
    case 'log':
      return [[`log(${quote}done${quote})${end}`, 0]];
    case 'return':
      return [[`return input.result${end}`, 0]];
    case 'long':
      if (!formatted) break;
      return [
        [`${language.declare(name)} fetch(`, 0],
        ...values.map((value) => [`${value},`, 1]),
        [`)${end}`, 0],
      ];
  }
  return [[`${language.declare(name)} fetch(${values.join(formatted ? ', ' : ',')})${end}`, 0]];
}
