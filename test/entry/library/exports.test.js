import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { PACKAGE } from '../../support/scratch.js';

const SOURCE = path.join(PACKAGE, 'src');
const ENTRY = path.join(SOURCE, 'index.ts');

/** Follows the library's signatures through every type that they mention. Only src/ is read, which is quick. */
function typesThatCannotBeImported() {
  const options = { module: ts.ModuleKind.NodeNext, strict: true, types: [], lib: ['lib.es5.d.ts'] };
  const host = ts.createCompilerHost(options);
  host.fileExists = (file) => !file.includes('/node_modules/') && fs.existsSync(file);
  const program = ts.createProgram([ENTRY], options, host);
  const checker = program.getTypeChecker();
  const resolve = (symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const entry = checker.getSymbolAtLocation(program.getSourceFile(ENTRY));
  const exported = new Set(checker.getExportsOfModule(entry).map(resolve));
  const [seen, missing] = [new Set(), []];
  const fileOf = (node) => path.relative(SOURCE, node.getSourceFile().fileName);

  function visitType(symbol) {
    const [declaration] = symbol.declarations ?? [];
    if (!declaration || seen.has(symbol) || fileOf(declaration).startsWith('..')) return;
    seen.add(symbol);
    if (ts.isTypeParameterDeclaration(declaration)) return;
    if (!exported.has(symbol)) missing.push(`${symbol.name} in ${fileOf(declaration)}`);
    visitNode(declaration);
  }

  function visitNode(node) {
    if (ts.isBlock(node)) return;
    const name = node.typeName ?? (ts.isExpressionWithTypeArguments(node) && node.expression);
    const symbol = name && checker.getSymbolAtLocation(name);
    if (symbol) visitType(resolve(symbol));
    ts.forEachChild(node, visitNode);
  }

  const isAnonymous = (node) => node && (ts.isTypeLiteralNode(node) || ts.forEachChild(node, isAnonymous));

  function visitValue(symbol) {
    const type = checker.getTypeOfSymbol(symbol);
    const signatures = type.getCallSignatures();
    if (signatures.length === 0) type.getProperties().forEach(visitValue);
    for (const signature of signatures) {
      const { declaration, parameters } = signature;
      const annotations = [...parameters.map((each) => each.valueDeclaration), declaration];
      if (annotations.some((each) => each && (isAnonymous(each.type) || (!each.type && each.name?.elements))))
        missing.push(`an unnamed type of ${symbol.name}() in ${fileOf(declaration)}`);
      for (const each of annotations) if (each?.type) visitNode(each.type);
    }
  }

  for (const symbol of exported) (symbol.flags & ts.SymbolFlags.Type ? visitType : visitValue)(symbol);
  return missing;
}

test('every type that the functions take or return is exported by name', () => {
  expect(typesThatCannotBeImported()).toEqual([]);
});

test('index.ts names each export', () => {
  expect(fs.readFileSync(ENTRY, 'utf8')).not.toMatch(/export (type )?\*/);
});
