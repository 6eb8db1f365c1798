import { join, relative, resolve } from 'node:path';
import ts from 'typescript';
import { project, ROOT } from '../support/project.ts';
import { type Block, read } from './pages.ts';

const STAND_INS = join(import.meta.dirname, 'stand-ins.d.ts');
const OPTIONS = {
  ...ts.convertCompilerOptionsFromJson(JSON.parse(read('tsconfig.json')).compilerOptions, ROOT).options,
  // So that the package is found as a user's is: through node_modules and its exports, in dist/.
  paths: undefined,
  typeRoots: [join(ROOT, 'node_modules/@types')],
  allowJs: true,
  checkJs: true,
  // Only the files that are asked about are checked, and our declarations are among them.
  skipLibCheck: false,
};

/** Makes a module of a fragment, which is a suite's fields, a case, or statements. No line is added before its end. */
function completed({ code }: Block, exported: string[]): string {
  if (/^import .*'(agent-inquest|\.\.?\/.*)'/m.test(code)) return code;
  const imports = `import { ${exported.join(', ')} } from 'agent-inquest';`;
  if (/^\w+: /.test(code)) return `${imports} defineSuite({ name: 'sample', ${code} });`;
  if (code.startsWith('{')) return `${imports} defineSuite({ name: 'sample', cases: [${code}] });`;
  return imports + code;
}

/** Type-checks the blocks in one program. One titled src/… is checked in that place; the rest are a user's files. */
export async function typeProblems(blocks: Block[]): Promise<string[]> {
  const work = project({ 'agent.d.ts': "export const agent: import('agent-inquest').Agent;" }, ['drizzle-orm']);
  for (const name of ['vitest', '@types']) work.link(name, join(ROOT, 'node_modules', name));
  const exported = Object.keys(await import('../../dist/index.js'));
  const files = new Map<string, Block>();
  for (const [index, block] of blocks.entries()) {
    const { title, path, language, code } = block;
    const name = title === path ? path : `${index}.${language}`;
    if (title?.startsWith('src/')) files.set(join(ROOT, title), block);
    else {
      work.write(name, title ? code : completed(block, exported));
      files.set(work.path(name), block);
    }
  }

  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (path) => ts.sys.readFile(path) ?? files.get(resolve(path))?.code;
  const program = ts.createProgram([STAND_INS, ...files.keys()], OPTIONS, host);
  const isOurs = (path: string) => files.has(path) || path === STAND_INS || path.startsWith(join(ROOT, 'dist'));
  return program
    .getSourceFiles()
    .filter(({ fileName }) => isOurs(resolve(fileName)))
    .flatMap((file) => {
      const { path, line } = files.get(resolve(file.fileName)) ?? { path: relative(ROOT, file.fileName), line: 0 };
      return problemsOf(program, file).map(
        ([start, message]) => `${path}:${line + file.getLineAndCharacterOfPosition(start).line + 1}: ${message}`,
      );
    });
}

function problemsOf(program: ts.Program, file: ts.SourceFile): [number, string][] {
  const errors = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  if (errors.length > 0)
    return errors.map(({ start = 0, messageText }) => [start, ts.flattenDiagnosticMessageText(messageText, ' ')]);
  const checker = program.getTypeChecker();
  const found: [number, string][] = [];
  const visit = (node: ts.Node): void => {
    const isCall = ts.isCallExpression(node) && node.expression.kind !== ts.SyntaxKind.ImportKeyword;
    if (isCall && checker.getTypeAtLocation(node.expression).flags & ts.TypeFlags.Any)
      found.push([node.getStart(), `${node.expression.getText()} is any, so its call is not checked.`]);
    node.forEachChild(visit);
  };
  visit(file);
  return found;
}
