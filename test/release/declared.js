// What a package declares, as lists of small facts. A later version may add facts, and must keep every one.
import fs from 'node:fs';
import ts from 'typescript';

const PLAIN =
  ts.TypeFlags.StringLike | ts.TypeFlags.NumberLike | ts.TypeFlags.BooleanLike | ts.TypeFlags.Null;
const DEEPEST = 4;

const range = (least, most) => Array.from({ length: most - least + 1 }, (_, index) => least + index);

export function compiledLibrary(folder) {
  const entry = `${folder}/src/index.ts`;
  const { config } = ts.readConfigFile(`${folder}/tsconfig.json`, ts.sys.readFile);
  const program = ts.createProgram(
    [entry],
    ts.convertCompilerOptionsFromJson(config.compilerOptions, folder).options,
  );
  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));
  return { checker, exported };
}

/** For each export of the library, values and types alike: its members, parameters and results. */
export function declaredExports(folder) {
  const { checker, exported } = compiledLibrary(folder);
  const isOurs = (symbol) =>
    symbol.declarations?.every((node) => !node.getSourceFile().fileName.includes('/node_modules/')) ?? true;

  function* factsOf(type, at, depth) {
    // `never` is assignable to an array, but has no element type.
    if (type.flags & ts.TypeFlags.Never) return;
    if (type.isUnion()) for (const member of type.types) yield* factsOf(member, at, depth);
    else if (type.flags & PLAIN) yield `${at}: ${checker.typeToString(type)}`;
    else if (checker.isArrayLikeType(type)) yield* factsOf(type.getNumberIndexType(), `${at}[]`, depth);
    else if (['Promise', 'Iterable', 'AsyncIterable', 'AsyncGenerator'].includes(type.symbol?.name)) {
      yield* factsOf(checker.getTypeArguments(type)[0], `${at}<${type.symbol.name}>`, depth);
    } else if (['Guard', 'Store', 'SinkContext'].includes(type.symbol?.name)) yield `${at}: Guard`;
    else if (depth < DEEPEST) {
      for (const signature of type.getCallSignatures()) yield* factsOfCall(signature, at, depth + 1);
      for (const member of type.getProperties().filter(isOurs)) {
        yield `${at}.${member.name}`;
        yield* factsOf(checker.getTypeOfSymbol(member), `${at}.${member.name}`, depth + 1);
      }
    }
  }

  function* factsOfCall(signature, at, depth) {
    // An operation's parameters after the guard are one rest parameter, whose type is a tuple.
    const [parameters] = checker.getExpandedParameters(signature);
    const isOptional = (parameter) =>
      checker.getTypeOfSymbol(parameter).types?.some(({ flags }) => flags & ts.TypeFlags.Undefined) ||
      parameter.valueDeclaration?.initializer;
    const minArgumentCount = parameters.findLastIndex((parameter) => !isOptional(parameter)) + 1;
    for (const count of range(minArgumentCount, parameters.length)) yield `${at} takes ${count}`;
    for (const [index, parameter] of parameters.entries())
      yield* factsOf(checker.getTypeOfSymbol(parameter), `${at}(${index})`, depth);
    yield* factsOf(signature.getReturnType(), `${at}()`, depth);
  }

  return Object.fromEntries(
    exported.map((alias) => {
      const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      const isType = symbol.flags & ts.SymbolFlags.Type;
      const type = isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol);
      return [alias.name, [...new Set([isType ? 'type' : 'value', ...factsOf(type, '', 0)])]];
    }),
  );
}

const reference = (folder) => fs.readFileSync(`${folder}/docs/reference/commands.md`, 'utf8');

/** The options in a part of the command reference. */
function factsOfOptions(text) {
  return [...text.matchAll(/^ *- `(-[^`]+)`: (.*)/gm)].flatMap(([, notation, description]) => {
    const value = notation.includes('<') ? [' VALUE'] : notation.includes('[') ? ['', ' VALUE'] : [''];
    const forms = description.includes('may be repeated') ? [...value, ' repeats'] : value;
    return notation.match(/(?<![\w<[-])--?[\w-]+/g).flatMap((flag) => forms.map((form) => flag + form));
  });
}

/** For each command in the reference, which is generated: how many arguments it takes, and its options. */
export function declaredCommands(folder) {
  const text = reference(folder);
  const entries = text.matchAll(/^- \*\*`([\w -]+?)((?: [<[][^`]*)?)`\*\*(.*)((?:\n {2}- .*)*)/gm);
  // An option that several commands share is described once, and each of them names it.
  const sharedIn = (summary) =>
    (summary.split(' Takes ')[1]?.match(/--[\w-]+/g) ?? []).map(
      (flag) => new RegExp(`^- \`${flag}[ \`].*`, 'm').exec(text)?.[0],
    );
  return Object.fromEntries(
    [...entries].map(([, name, args, summary, own]) => {
      const counts = range(args.split('<').length - 1, args.split(/[<[]/).length - 1);
      const takes = args.includes('...') ? [...counts, 'many'] : counts;
      const options = [own, ...sharedIn(summary)].join('\n');
      return [name, [...takes.map((what) => `takes ${what}`), ...factsOfOptions(options)]];
    }),
  );
}

function settingsIn(schema, at = '') {
  const inner = [schema.items ?? [], schema.anyOf ?? [], schema.oneOf ?? []].flat();
  return [
    ...[schema.enum ?? [], schema.const ?? []].flat().map((value) => `${at}: ${value}`),
    ...inner.flatMap((part) => settingsIn(part, at)),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, part]) => [
      `${at}.${key}`,
      ...settingsIn(part, `${at}.${key}`),
    ]),
  ];
}

/** What other programs reach by name: executables, entry points, scripts, settings and the common flags. */
export function declaredPackage(folder) {
  const read = (file) => JSON.parse(fs.readFileSync(`${folder}/${file}`, 'utf8'));
  return {
    executables: Object.keys(read('package.json').bin),
    'entry points': Object.keys(read('package.json').exports),
    'hook scripts': fs.readdirSync(`${folder}/hooks`),
    'plugin commands': fs.readdirSync(`${folder}/plugin/commands`),
    settings: [...new Set(settingsIn(read('dist/config.schema.json')))],
    'common flags': factsOfOptions(reference(folder).split('\n## ')[0]),
  };
}
