// The library's types, as a compiler sees them. Checking all of src/ is too slow for `npm test`.
import path from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { PACKAGE } from '../support/scratch.js';
import { compiledLibrary, declaredExports } from './declared.js';
import { lost } from './frozen.js';

test('every documented function and type is exported, with its members, parameters and results', () => {
  expect(lost('exports', declaredExports(PACKAGE))).toEqual([]);
});

/** Follows the exported functions through every named type of ours that their signatures mention. */
function typesInSignatures({ checker, exported }) {
  const found = new Set();
  const resolve = (symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  function visitNode(node) {
    const name = node.typeName ?? (ts.isExpressionWithTypeArguments(node) && node.expression);
    const symbol = name && resolve(checker.getSymbolAtLocation(name));
    const [declaration] = symbol?.declarations ?? [];
    const isOurs = declaration?.getSourceFile().fileName.startsWith(path.join(PACKAGE, 'src'));
    if (isOurs && !found.has(symbol) && !ts.isTypeParameterDeclaration(declaration)) {
      found.add(symbol);
      visitNode(declaration);
    }
    ts.forEachChild(node, visitNode);
  }

  function visitValue(symbol) {
    const type = checker.getTypeOfSymbol(symbol);
    const [signature] = type.getCallSignatures();
    if (!signature) return type.getProperties().forEach(visitValue);
    const [declaration] = symbol.declarations;
    if (ts.isExportSpecifier(declaration))
      return visitValue(checker.getExportSpecifierLocalTargetSymbol(declaration));
    // An operation's function has the guard of `operation`, and the other types of its implementation.
    const { initializer } = declaration;
    let implementation = initializer;
    while (ts.isCallExpression(implementation)) [implementation] = implementation.arguments;
    const written = checker.getTypeAtLocation(implementation).getCallSignatures()[0].declaration;
    const isOperation = initializer.expression.text === 'operation';
    const parameters = isOperation ? written.parameters.slice(1) : written.parameters;
    for (const { type: annotation } of [
      ...parameters.slice(0, isOperation ? undefined : signature.parameters.length),
      written,
    ])
      if (annotation) visitNode(annotation);
    written.typeParameters?.forEach(visitNode);
  }

  for (const symbol of exported.map(resolve)) {
    if (symbol.flags & ts.SymbolFlags.Class) symbol.valueDeclaration.members.forEach(visitNode);
    else if (symbol.flags & ts.SymbolFlags.Value) visitValue(symbol);
  }
  return ['Guard', ...[...found].map(({ name }) => name)].sort();
}

test('the exported types are exactly those that the functions take or return', () => {
  const library = compiledLibrary(PACKAGE);
  const types = library.exported.filter(
    (symbol) =>
      ts.skipAlias(symbol, library.checker).flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias),
  );
  expect(types.map(({ name }) => name).sort()).toEqual(typesInSignatures(library));
});
