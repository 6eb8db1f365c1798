import ts from 'typescript';

const printer = ts.createPrinter({ removeComments: true });
const isOurs = (node) => !/\/node_modules\//.test(node.getSourceFile().fileName);

/** The bundler numbers names that clash, by an order that means nothing. */
function textOf(node) {
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^(export |declare )+/, '')
    .replace(/\$\d+\b/g, '')
    .replace(/^(?: {4})+/gm, (indent) => indent.slice(indent.length / 2));
}

/** What a declaration file exports, by name, and then every type that those lead to. */
export function libraryReport(entry) {
  const program = ts.createProgram([entry], { module: ts.ModuleKind.NodeNext, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const exported = new Set();
  const reached = new Set();

  function follow(node) {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    for (const declaration of (symbol && resolved(symbol).declarations) || []) {
      const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
      if (!statement.parent || !ts.isSourceFile(statement.parent) || !isOurs(statement)) continue;
      if (reached.has(declaration)) continue;
      reached.add(declaration);
      follow(declaration);
    }
    ts.forEachChild(node, follow);
  }

  function exportsOf(module, prefix) {
    const members = checker.getExportsOfModule(module).toSorted((a, b) => (a.name < b.name ? -1 : 1));
    return members.flatMap((member) => {
      const symbol = resolved(member);
      if (symbol.flags & ts.SymbolFlags.Module) return exportsOf(symbol, `${prefix}${member.name}.`);
      return symbol.declarations.map((declaration) => {
        exported.add(declaration);
        follow(declaration);
        return textOf(declaration).replace(/^(function |interface |type )?\w+/, `$1${prefix}${member.name}`);
      });
    });
  }

  const names = exportsOf(checker.getSymbolAtLocation(program.getSourceFile(entry)), '');
  const types = [...reached].filter((declaration) => !exported.has(declaration)).map(textOf);
  return [...names, '', '// Reached through those. Their shapes are kept, and their names are not.', ...types.sort()];
}
