export const REDACTED = '[redacted]';
/** Finds the marks that redaction leaves, with the environment variable's name where one is known. */
export const REDACTION_MARK = /\[redacted(?::(\w+))?\]/g;

const SECRET_VARIABLE =
  /(^|_)(API_?KEY|KEY|TOKEN|SECRET|(PG)?PASSWORD|PASSWD|PASS|MYSQL_PWD|TOKEN_BEDROCK|CREDENTIALS?)(_?\d+)?$/i;
// By how a name ends, so `max_tokens`, `author` and `design-notes` stay. So does a bare `token`, which logprobs use.
const FIELD =
  '(?:[\\w-]{0,40}?(?:api[_-]?key|(?:secret|private|access|subscription)[_-]?key|(?:client[_-]?)?secret|' +
  'password|passwd|(?:access|refresh|auth(?:orization)?|api|session|security|bearer)[_-]?token|authorization)|(?:set-)?cookie)';
const SECRET_FIELD = new RegExp(`^${FIELD}$`, 'i');
const SUSPECT_FIELD = /(key|secret|password|passwd|token|authorization|cookie)$/i;
const ONLY_A_MARK = /^((\w+ )?\[redacted(:\w+)?\])?$/;
const SHORTEST_SECRET = 8;
const SECRET_HEADER = /(^|[_-])(auth(orization|entication)?|(api)?key|token|secret|password|signature|cookie)($|[_-])/i;
const HARMLESS_HEADER = /idempotency|cache|routing|partition/i;

/** Shapes that are secret wherever they stand. Group 1 is the context to keep; the rest of the match goes. */
const SHAPES = [
  /()\b(?:sk-(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|gsk_\w{20,}|hf_[A-Za-z0-9]{30,})/g,
  /()\b(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[abprs]-[\w-]{10,}|AIza[\w-]{30,}|A[KS]IA[0-9A-Z]{16}|inq_[0-9a-f]{48})/g,
  /()\b(?:ya29\.[\w.-]{30,}|(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{40,}=*|xai-[A-Za-z0-9]{48,})/g,
  /()\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}/g,
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\:,-]{0,8000}?-----END [A-Z ]{0,20}PRIVATE KEY-----/g,
  /(\bBearer )(?=[\w.~+/-]{0,200}[\d_-])[\w.~+/-]{8,}=*/g,
  // Base64 mixes cases and digits within a word, which "Basic Economy" does not.
  /(\bBasic )(?=[A-Za-z0-9+/]{1,200}?(?:[a-z][A-Z]|[A-Za-z]\d[A-Za-z]|=))[A-Za-z0-9+/]{8,}=*/g,
  /(:\/\/[^\s:/@"\\]{0,200}:)(?!\[redacted)[^\s/@"\\]{1,500}(?=@)/g,
  new RegExp(`([?&](?:key|token|sig|(?:x-amz-)?signature|${FIELD})=)(?!\\[redacted)[^\\s&#"'\\\\]+`, 'gi'),
  // A secret field inside JSON that is itself held as text.
  new RegExp(`("${FIELD}"\\s{0,4}:\\s{0,4}")(?!(?:\\w+ )?\\[redacted)(?:[^"\\\\]|\\\\.){1,4000}(?=")`, 'gi'),
  // The same inside such text again, and as Python prints a dict or an object, as its instrumentations do.
  new RegExp(`(\\\\"${FIELD}\\\\"\\s{0,4}:\\s{0,4}\\\\")(?!(?:\\w+ )?\\[redacted)[^"\\\\]{1,4000}(?=\\\\")`, 'gi'),
  new RegExp(`('${FIELD}': '|(?:\\(|, )${FIELD}=')(?!(?:\\w+ )?\\[redacted)[^'"\\\\]{1,4000}(?=')`, 'gi'),
  // In a connection string.
  /(\w; ?(?:password|pwd|accountkey|sharedaccesskey)=)(?!\[redacted)[^\s;"'\\]{1,500}/gi,
];
// A quick look: where this finds nothing, no shape would.
const SUSPECT = new RegExp(
  'sk[-_]|rk_|hf_|gh[pousr]_|github_pat_|xox|AIza|A[KS]IA|inq_|ya29|ABSK|xai-|eyJ|Bearer |Basic |://|[?&](?:token|sig|x-amz)|' +
    'key|secret|passw|pwd=|token["\'=\\\\]|authorization|cookie',
  'i',
);

/** Values from the environment of an agent's own process, with their marks. It only grows. */
const reported = new Map<string, string>();

/** Finds secrets by value (from the environment and from credential headers), by field name and by shape. */
export class Secrets {
  private readonly inherited: ReadonlyMap<string, string>;
  private learned: Map<string, string> | undefined;
  /** Every spelling of every known value. */
  private forms: string[] | undefined;
  private reportedSeen = 0;

  private constructor(inherited: ReadonlyMap<string, string>) {
    this.inherited = inherited;
  }

  static fromEnvironment(environment: NodeJS.ProcessEnv = process.env): Secrets {
    const marks = new Map<string, string>();
    // Sorted, so that two variables with one value always give the same name.
    for (const name of Object.keys(environment).sort()) {
      addVariable(marks, name, environment[name] ?? '');
    }
    return new Secrets(marks);
  }

  /** A variable that an agent's process set for itself, as by loading a `.env`. Runs under way know it too. */
  static report(name: string, value: string): void {
    addVariable(reported, name, value);
  }

  /** A copy that can learn more without changing this one, so that no run's redaction depends on another run. */
  fork(): Secrets {
    return new Secrets(this.marks);
  }

  learnFrom(other: Secrets): void {
    for (const value of other.marks.keys()) this.learn(value);
  }

  /** Remembers a credential, so that it is also removed where a server or an error repeats it. */
  private learn(value: string): void {
    if (!isDistinctive(value) || this.marks.has(value)) return;
    this.learned ??= new Map(this.inherited);
    this.learned.set(value, REDACTED);
    this.forms = undefined;
  }

  /** A request header's value as it may be stored. A credential in it is learnt. */
  header(name: string, value: string): string {
    if (!isSecretHeader(name)) return value;
    const [, scheme, credential = value] = /^(\w+) +(\S+)$/.exec(value) ?? [];
    this.learn(credential);
    if (scheme?.toLowerCase() === 'basic') {
      const [user = '', ...password] = Buffer.from(credential, 'base64').toString().split(':');
      this.learn(password.join(':') || user);
    }
    return `${scheme ? `${scheme} ` : ''}${this.marks.get(credential) ?? REDACTED}`;
  }

  redactText(text: string): string {
    if (text.length < SHORTEST_SECRET) return text;
    let clean = text;
    if (this.holdsKnownValue(text)) {
      // Longest first: one secret may contain another.
      for (const [value, mark] of [...this.marks].sort(([a], [b]) => b.length - a.length)) {
        for (const spelling of spellings(value)) clean = clean.replaceAll(spelling, mark);
      }
    }
    if (!SUSPECT.test(clean)) return clean;
    return SHAPES.reduce((result, shape) => result.replace(shape, `$1${REDACTED}`), clean);
  }

  /** The same value with its secrets replaced. Only the parts that hold one are copied. */
  redact<T>(value: T): T {
    if (typeof value === 'string') return this.redactText(value) as T;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) {
      const items = value.map((item) => this.redact(item));
      return items.some((item, index) => item !== value[index]) ? (items as T) : value;
    }
    const source = value as Record<string, unknown>;
    const keys = Object.keys(source);
    // Nearly every object holds no secret, so nothing is allocated for it until one is found.
    let fields: [string, unknown][] | undefined;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index] as string;
      const item = source[key];
      const isOrdinary = isOrdinaryName(key) && !this.holdsKnownValue(key);
      const name = isOrdinary ? key : this.redactText(key);
      const clean = isOrdinary ? this.redact(item) : this.redactField(key, item);
      if (name !== key || clean !== item) fields ??= keys.slice(0, index).map((kept) => [kept, source[kept]]);
      fields?.push([name, clean]);
    }
    return fields ? (Object.fromEntries(fields) as T) : value;
  }

  private redactField(key: string, value: unknown): unknown {
    const clean = this.redact(value);
    // A span names a header as in `http.request.header.x-token`, and holds its values as a list.
    const header = key.includes('.header.') ? key.slice(key.lastIndexOf('.') + 1) : undefined;
    const text = header && Array.isArray(clean) ? clean.join() : clean;
    const isSecret = typeof text === 'string' && (isSecretField(key) || (header && isSecretHeader(header)));
    return isSecret && !ONLY_A_MARK.test(text) ? REDACTED : clean;
  }

  private get marks(): ReadonlyMap<string, string> {
    if (this.reportedSeen < reported.size) {
      this.reportedSeen = reported.size;
      this.learned = new Map([...reported, ...(this.learned ?? this.inherited)]);
      this.forms = undefined;
    }
    return this.learned ?? this.inherited;
  }

  private holdsKnownValue(text: string): boolean {
    const { marks } = this;
    this.forms ??= [...marks.keys()].flatMap(spellings);
    for (const form of this.forms) if (text.includes(form)) return true;
    return false;
  }
}

function addVariable(marks: Map<string, string>, name: string, given: string): void {
  const value = SECRET_VARIABLE.test(name) ? given.trim() : '';
  if (isDistinctive(value) && !marks.has(value)) marks.set(value, `[redacted:${name}]`);
}

/** The same few field names come in every run and row, so they are looked at once. */
const ordinaryNames = new Set<string>();

/** Neither a secret by its shape, nor the name of one. */
function isOrdinaryName(name: string): boolean {
  if (ordinaryNames.has(name)) return true;
  if (SUSPECT.test(name) || SUSPECT_FIELD.test(name) || name.includes('.header.')) return false;
  if (name.length < 100 && ordinaryNames.size < 5000) ordinaryNames.add(name);
  return true;
}

/** A span's attribute, such as `http.request.header.cookie`, goes by its last part. */
export function isSecretField(name: string): boolean {
  return SUSPECT_FIELD.test(name) && SECRET_FIELD.test(name.slice(name.lastIndexOf('.') + 1));
}

function isSecretHeader(name: string): boolean {
  return SECRET_HEADER.test(name) && !HARMLESS_HEADER.test(name);
}

/** Replacing a short value, a plain word such as `postgres`, or a path would damage ordinary text. */
function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !/^[a-z]{1,15}$|^\[redacted|^[.~]?\/\w+\//.test(value);
}

function spellings(value: string): string[] {
  if (/^[\w.-]+$/.test(value)) return [value];
  return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
}
