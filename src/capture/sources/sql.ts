import type { Query } from '../../core/run.ts';

export type Dialect = 'sqlite' | 'postgres' | 'mysql';

/** What the text of a statement shows. It labels evidence; safety never rests on it, but on the database itself. */
export interface SqlFacts extends Pick<Query, 'access' | 'tables' | 'ordered'> {
  /** Each statement in lower case, without comments or the contents of strings. */
  statements: string[];
}

/** Quoted names, comments and strings. */
const NOISE: Record<Dialect, RegExp> = {
  sqlite: /"[^"]*"|`[^`]*`|--[^\n]*|\/\*[\s\S]*?\*\/|'[^']*'/g,
  // Its comments nest, so only their start is matched here.
  postgres:
    /"[^"]*"|--[^\n\r]*|\/\*|\b[eE]'(?:[^'\\]|\\[\s\S]|'')*'|'[^']*'|(?<![\w$])(\$(?:[A-Za-z_]\w*)?\$)[\s\S]*?\1/g,
  // The server runs what is in a comment that starts with /*!, so only its marks are dropped.
  mysql:
    /`[^`]*`|(?:--(?=\s)|#)[^\n]*|\/\*M?!\d*|\/\*[\s\S]*?\*\/|\*\/(?!\*)|'(?:[^'\\]|\\[\s\S])*'|"(?:[^"\\]|\\[\s\S])*"/g,
};
const NAME = '(?:[\\p{L}_][\\p{L}\\d_$]*|"[^"]+"|\\[[^\\]]+\\])';
const QUALIFIED = `${NAME}(?: ?\\. ?${NAME})*`;
const TABLES = new RegExp(
  `\\b(?:from|join|into|(?<!\\b(?:for|do|key) )update(?: or \\w+)?|table(?: if(?: not)? exists)?|truncate(?! table))` +
    ` (?:only )?(${QUALIFIED}(?:(?: as)?(?: ${NAME})? ?, ?${QUALIFIED})*)`,
  'gu',
);
/** Where FROM is followed by a value, not a table. */
const NOT_A_TABLE = /\b(distinct|(?:extract|substring|trim|overlay) ?\([^()]*?) from\b/g;
const LOCKED = '[\\w$."]+';
const LOCKING = new RegExp(
  `\\b(?:for\\s+(?:no\\s+key\\s+update|update|key\\s+share|share)\\b(?:\\s+of\\s+${LOCKED}(?:\\s*,\\s*${LOCKED})*)?` +
    '|lock\\s+in\\s+share\\s+mode)(?:\\s+(?:nowait|skip\\s+locked|wait\\s+\\d+))?',
  'gi',
);
const CONTROL =
  /^(begin|start transaction|commit|end|rollback|abort|savepoint|release|set|reset|use|attach|detach|xa|prepare transaction)\b/;
const READ = /^[( ]*(select|with|values|table|show|describe|desc|explain)\b|^pragma [^=]*$/;
const WRITE_INSIDE = /\b(into|delete from|(?<!\b(?:for|key) )update [^ ]+(?: as)?(?: [^ ]+)? set)\b/;

const known = new Map<string, SqlFacts>();

export function sqlFacts(sql: string, dialect: Dialect): SqlFacts {
  const key = `${dialect} ${sql}`;
  const facts = known.get(key) ?? inspect(sql, dialect);
  if (known.size >= 1000) known.clear();
  known.set(key, facts);
  return facts;
}

/** Whether one of `statements` begins or ends a transaction. Going back to a savepoint does neither. */
export function boundOf(statement = ''): 'BEGIN' | 'COMMIT' | 'ROLLBACK' | undefined {
  if (/^(begin|start transaction)\b/.test(statement)) return 'BEGIN';
  if (/^(commit|end)\b/.test(statement)) return 'COMMIT';
  return /^(rollback|abort)\b(?!.*\bto\b)/.test(statement) ? 'ROLLBACK' : undefined;
}

/** SQLite's two ways to a file other than the database's own, which a copy in memory would really write. */
export function opensAnotherFile(sql: string, dialect: Dialect): boolean {
  const opens = (statement: string): boolean => /^(attach\b|vacuum\b.*\binto\b)/.test(statement);
  return dialect === 'sqlite' && sqlFacts(sql, dialect).statements.some(opens);
}

/** A read-only transaction refuses row locks, and a read gives the same rows without them. */
export function withoutLocking(sql: string, dialect: Dialect): string {
  // The mask is as long as the text, so a place in one is a place in the other.
  const mask = replaceNoise(sql, dialect, (text) => (isComment(text) ? ' ' : '"').repeat(text.length));
  return [...mask.matchAll(LOCKING)].reduceRight(
    (text, { 0: clause, index }) => text.slice(0, index) + text.slice(index + clause.length),
    sql,
  );
}

function replaceNoise(sql: string, dialect: Dialect, replace: (text: string) => string): string {
  const noise = new RegExp(NOISE[dialect]);
  let result = '';
  let done = 0;
  for (let match = noise.exec(sql); match; match = noise.exec(sql)) {
    if (match[0] === '/*') noise.lastIndex = endOfComment(sql, match.index);
    result += sql.slice(done, match.index) + replace(sql.slice(match.index, noise.lastIndex));
    done = noise.lastIndex;
  }
  return result + sql.slice(done);
}

function endOfComment(sql: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return start + index + 2;
  }
  return sql.length;
}

function isComment(noise: string): boolean {
  return /^[-#/*]/.test(noise);
}

function inspect(sql: string, dialect: Dialect): SqlFacts {
  const statements = replaceNoise(sql, dialect, (text) => {
    if (text[0] === '`' || (text[0] === '"' && dialect !== 'mysql'))
      return ` "${text.slice(1, -1).replaceAll(';', '')}" `;
    return isComment(text) ? ' ' : " '' ";
  })
    .toLowerCase()
    .split(';')
    .map((statement) => statement.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
  const work = statements.filter((statement) => !CONTROL.test(statement));
  const reads = work.every((statement) => READ.test(statement) && !WRITE_INSIDE.test(unquoted(statement)));
  return {
    statements,
    access: work.length === 0 ? 'control' : reads ? 'read' : 'write',
    tables: [...new Set(work.flatMap(tablesIn))],
    ordered: work.some((statement) => /\border by\b/.test(outermost(unquoted(statement)))),
  };
}

/** A quoted name may be any word, such as "into". */
function unquoted(statement: string): string {
  return statement.replace(/"[^"]*"/g, 'name').replaceAll(' . ', '.');
}

function tablesIn(statement: string): string[] {
  const lists = Array.from(statement.replace(NOT_A_TABLE, '$1').matchAll(TABLES), (match) => match[1] ?? '');
  return lists
    .flatMap((list) => list.split(','))
    .map((item) => new RegExp(QUALIFIED, 'u').exec(item)?.[0].split('.').at(-1) ?? '')
    .map((name) => name.replace(/["[\]]/g, '').trim())
    .filter(Boolean);
}

/** Without what stands in brackets: a subquery's or a window's ORDER BY does not order the result. */
function outermost(statement: string): string {
  let depth = 0;
  let text = '';
  for (const part of statement.split(/([()])/)) {
    if (part === '(') depth++;
    else if (part === ')') depth--;
    else if (depth === 0) text += part;
  }
  return text;
}
