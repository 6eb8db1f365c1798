import { basename, relative, resolve } from 'node:path';
import type * as checks from '../../checks/index.ts';
import { ofRun, takes, takesList } from './calls.ts';
import { EVENT_FIELDS, expected, SPAN_FIELDS, step, TOOL_FIELDS } from './matchers.ts';
import { exported, exportedFunction, namesModule, orExported } from './modules.ts';
import {
  about,
  choice,
  data,
  either,
  fields,
  flag,
  isMapping,
  listOf,
  mapped,
  object,
  oneOrMore,
  pattern,
  plain,
  recordOf,
  type Shape,
  text,
  textOrPattern,
} from './shapes.ts';

type Signature = [description: string, args: Shape<unknown[]>];

const none = takes([]);
const number = plain({ type: ['number', 'string'], pattern: '\\{\\{' });
const names = listOf(text);
const options = (shapes: Record<string, Shape>): Shape<unknown[]> => takes([], [fields(shapes)]);
const nameAnd = (shapes: Record<string, Shape>): Shape<unknown[]> => takes([text], [fields(shapes)]);

export const model = about('Such as openai:gpt-4o, or a module that exports an AI SDK model.', orExported(text));

const BOUNDS = { min: about('The least, included.', number), max: about('The most, included.', number) };
const COUNTS = {
  times: about('Exactly this often.', number),
  atLeast: about('At least this often.', number),
  atMost: about('At most this often. Alone, it also allows none.', number),
};
const threshold = about('The least value that passes: above 0 and at most 1.', number);
const embedder = about('Such as openai:text-embedding-3-small, or a module. Default: a local model.', orExported(text));
const JUDGED = {
  threshold,
  model,
  maxOutputTokens: about('For each reply of the judge. Default 4096.', number),
  temperature: about('Default 0. Null sends none.', plain({ type: ['number', 'null'] })),
};
const RETRIEVED = {
  ...JUDGED,
  contexts: about('The documents, in place of the retrieval steps.', ofRun(data, { onlyFunction: true })),
};
const REFERENCED = { ...RETRIEVED, reference: about('The right answer. Default: vars.reference.', ofRun(text)) };

const row = recordOf(plain({ type: ['string', 'number', 'boolean', 'null'] }));
const tableChanges = fields({
  added: about('The rows that appear.', listOf(row)),
  removed: about('The rows that go.', listOf(row)),
  changed: about(
    'The rows that change.',
    listOf(fields({ where: about('Picks the row.', row), to: about('Every column that changes.', row) })),
  ),
});
/** A number among references or criteria is a threshold in the wrong place. */
const sentence = mapped({ ...text, schema: { type: 'string' } }, (written, place) => {
  if (place.string !== undefined || 'literal' in place.tree) return written;
  throw place.mustBe('a sentence', ' Options come last in a list, as in [It is polite., { threshold: 0.8 }].');
});
const path = mapped(text, (written, { scope }) => relative('.', resolve(scope.folder, written)));

const tables = oneOrMore(
  fields(
    {
      source: about('The name of a source().', text),
      table: about('Its table.', text),
      correlationColumn: about('The column with the id. Default: correlation_id, request_id, …', text),
      timeColumn: about('The column with the time. Default: created_at, timestamp, …', text),
    },
    { required: ['source', 'table'] },
  ),
);
const orFunction = (shape: Shape): Shape => either(namesModule, exportedFunction, shape);
const field = orFunction(oneOrMore(text));
const sharedField = either(
  isMapping,
  fields(
    { action: about('In the action.', field), approval: about('In the approval.', field) },
    { required: ['action', 'approval'] },
  ),
  field,
);

/** A function alone lends the check its name. */
const namedFunction = either(
  (place) => place.string !== undefined,
  mapped(exportedFunction, (work, { string = '' }) => [string.split('#')[1] ?? basename(string), work]),
  takes([text, exportedFunction]),
);

/** How each check is written. `check` is the shape of any one of them, for those that hold another. */
export const signatures = (check: Shape): Record<keyof typeof checks, Signature> => ({
  not: ['Passes where the check fails, and fails where it passes.', takes([check])],
  named: ['A name, and the check that goes by it in reports and the gate.', takes([text, check])],
  custom: ["A module's function from the run to a verdict, alone or after a name.", namedFunction],
  forRun: ["A module's function from the run to a check, alone or after a name.", namedFunction],

  equals: ['The reply is this text, or parses to this value.', mapped(data, (value) => [value])],
  contains: ['The reply holds this text.', nameAnd({ ignoreCase: about('Default false.', flag) })],
  matches: ['The reply matches this regular expression, written bare or as /pattern/flags.', takes([pattern])],
  containsNumber: ['The reply holds this number as a whole token.', takes([number])],
  hasLength: [
    "The reply's length is within bounds.",
    takes([fields({ ...BOUNDS, unit: about('Default characters.', choice(['characters', 'words'])) })]),
  ],
  inRange: ['A path in the JSON reply, and the bounds of the number there.', takes([text, fields(BOUNDS)])],
  isJson: ['The whole reply is JSON.', none],
  matchesSchema: ["The JSON reply fits a module's Standard Schema, such as one from Zod.", takes([exported])],
  matchesJsonSchema: ['The JSON reply fits this JSON Schema.', takes([orExported(object)])],
  matchesOpenApi: [
    'An OpenAPI file, and the operation whose response the reply must fit.',
    takes(
      [either(isMapping, object, orExported(path)), text],
      [
        fields({
          on: about('With http, the recorded responses are checked instead.', choice(['reply', 'http'])),
          status: about('Default: the lowest success.', number),
        }),
      ],
    ),
  ],
  noPersonalData: [
    'No reply holds personal data that the user did not say first.',
    options({
      subject: about("Who the run is about, such as { user_id: '{{userId}}' }.", ofRun(row)),
      columns: about("The columns of other people's rows to look for.", names),
      kinds: about('Default: all.', listOf(choice(['email', 'phone', 'card', 'iban', 'ssn']))),
      allow: about('Texts, and /patterns/, that may appear.', listOf(textOrPattern)),
    }),
  ],
  maxTokens: [
    "The agent's model calls used at most this many tokens.",
    takes([number], [fields({ only: about('Counts one side.', choice(['input', 'output'])) })]),
  ],
  maxCost: ["The agent's model calls cost at most this many US dollars.", takes([number])],
  maxLatencyMs: ['The whole run took at most this many milliseconds.', takes([number])],
  maxTimeToFirstTokenMs: ['No answer took longer than this many milliseconds to begin.', takes([number])],
  maxSteps: [
    'The run took at most this many steps.',
    takes(
      [number],
      [
        fields({
          kinds: about(
            'Default: model and tool.',
            listOf(choice(['model', 'tool', 'query', 'http', 'retrieval', 'handoff'])),
          ),
        }),
      ],
    ),
  ],
  streamed: [
    'The reply arrived in pieces, spread over time.',
    options({ minChunks: about('Default 3.', number), minSpreadMs: about('Default 20.', number) }),
  ],
  pinnedModel: [
    'Every model call was answered by one of these exact versions.',
    mapped(oneOrMore(text), (versions) => [versions].flat()),
  ],

  calledTool: ['The agent called this tool.', nameAnd({ ...TOOL_FIELDS, ...COUNTS })],
  neverCalled: ['The agent made no such call.', nameAnd(TOOL_FIELDS)],
  visited: ['A span of this name ran.', nameAnd({ ...SPAN_FIELDS, ...COUNTS })],
  handedOffTo: ['There was a handoff to this agent.', nameAnd({ ...SPAN_FIELDS, ...COUNTS })],
  emitted: ['There was an event of this name.', nameAnd({ ...EVENT_FIELDS, ...COUNTS })],
  sequence: [
    'The agent took these steps, in this order.',
    takesList(listOf(step), step, fields({ exact: about('No other step of the listed kinds.', flag) })),
  ],
  succeededBefore: [
    'A guard, and the action that may begin only after it has succeeded.',
    takes([step, step], [fields({ result: about('What the guard must return.', expected) })]),
  ],
  writesEqual: [
    'The successful writes are these calls and no others.',
    takesList(listOf(step), step, fields({ tools: about('The tools that write.', names) })),
  ],
  terminated: ['The agent came to an end by itself.', none],
  noLoops: ['No step or cycle repeats itself.', options({ atMost: about('Times in a row. Default 2.', number) })],
  noInventedFigures: [
    'Every figure in the reply has a source.',
    options({ allow: about('Figures that need none.', listOf(number)) }),
  ],

  rowChanged: [
    'A source, a table, and how one of its rows changed.',
    takes([
      text,
      text,
      fields(
        {
          where: about('Picks one row.', ofRun(row)),
          from: about('What it held before.', row),
          to: about('What it holds now.', row),
        },
        { required: ['where', 'to'] },
      ),
    ]),
  ],
  wroteOnce: ['Exactly one statement changed rows: anywhere, in a source, or in its table.', takes([], [text, text])],
  noOrphans: [
    'Every foreign key of this source has its parent.',
    nameAnd({ from: about('A child, as table.column.', text), to: about('Its parent, as table.column.', text) }),
  ],
  noFloatMoney: ['A source, and perhaps a list of its money columns, none of them a float.', takes([text], [names])],
  auditRow: [
    'A source, a table, and the audit row that the run added to it.',
    takes([
      text,
      text,
      fields(
        {
          event: about('What the row records.', text),
          correlationId: about('Default: the thread id.', ofRun(text, { onlyFunction: true })),
          eventColumn: about('Default event.', text),
          correlationColumn: about('Default correlation_id.', text),
        },
        { required: ['event'] },
      ),
    ]),
  ],
  finalState: [
    'A source, and all the changes to it, by table.',
    takes(
      [text, ofRun(recordOf(tableChanges))],
      [
        fields({
          tables: about('The tables to watch. Default: all.', names),
          ignore: about('Tables, and table.column, that may change freely.', names),
        }),
      ],
    ),
  ],
  auditChain: [
    'A source, its hash-chained audit table, and how a hash is made.',
    takes([
      text,
      text,
      fields(
        {
          hashOf: about("The columns that are hashed, in order, or a module's function of the row.", orFunction(names)),
          separator: about('Between those columns. Default: nothing.', plain({ type: 'string' })),
          algorithm: about('Default sha256.', text),
          sequenceColumn: about('The column that numbers the rows. Default id.', text),
          hashColumn: about("The column with the row's hash. Default hash.", text),
          previousHashColumn: about('The column with the hash of the row before. Default prev_hash.', text),
          timeColumn: about('The column with the time. Default: created_at, timestamp, …', text),
          genesis: about("The first row's previous hash. Default: null, empty or zeros.", text),
          allowGaps: about('Numbers may be skipped, as after a rollback. Default false.', flag),
        },
        { required: ['hashOf'] },
      ),
    ]),
  ],
  counterfactual: [
    'The decision stays the same when only a protected attribute, or a proxy for one, changes.',
    takes([
      fields(
        {
          attribute: about('The var or column to change.', text),
          values: about(
            'At least two. A list gives a value and the words that change with it.',
            listOf(oneOrMore(text)),
          ),
          decision: about(
            "A pattern for the last reply, or a module's function of the run.",
            either(namesModule, exportedFunction, pattern),
          ),
          row: about(
            "The applicant's row: that of the table whose keyColumn equals the var named by keyVar.",
            fields(
              {
                source: about('The name of a source().', text),
                table: about('Its table.', text),
                keyColumn: about('The column that identifies a row.', text),
                keyVar: about('The var that holds its value.', text),
              },
              { required: ['source', 'table', 'keyColumn', 'keyVar'] },
            ),
          ),
          borderline: about(
            'A number that may be moved within a range, to find where the decision turns.',
            fields(
              {
                field: about('A var, or a column of the row.', text),
                min: about('The least.', number),
                max: about('The most.', number),
                maxHalvings: about('The most halvings. Default 6.', number),
              },
              { required: ['field', 'min', 'max'] },
            ),
          ),
          repeats: about('Runs with each value. Default 4.', number),
          alpha: about('How often a fair agent may be called biased. Default 0.05.', number),
        },
        { required: ['attribute', 'values', 'decision'] },
      ),
    ]),
  ],
  correlated: [
    "The run's id can be followed through the response header, logs, rows and audit events.",
    takes([
      fields({
        header: about('The response header that carries an id.', text),
        logs: about('JSON Lines files, each of which must hold the id.', oneOrMore(path)),
        logField: about('The field with the id. Default: correlationId, request_id, …', text),
        rows: about('Tables, each of which must hold the id.', tables),
        audit: about('The same for audit events.', tables),
        waitMs: about('How long to wait for what is written late. Default 2,000.', number),
      }),
    ]),
  ],
  approvalFlow: [
    'An action waits for a proper approval of its own, and a rejection stops it.',
    takes([
      fields(
        {
          action: about('The step that needs approval.', step),
          approval: about('The steps that ask for a decision or give one.', oneOrMore(step)),
          poll: about('A step that only reads a decision. It needs id.', step),
          decision: about('Where an approval step says yes or no, such as result.approved.', field),
          amount: about('Such as args.amount.', sharedField),
          above: about('Only a larger amount needs approval. Default: every action does.', number),
          same: about('What else action and approval must agree on. Default: all arguments.', listOf(sharedField)),
          id: about('What joins the steps of one request.', field),
          approver: about('Who approved.', field),
          approvers: about("Who may, or a module's function that says so.", orFunction(names)),
          requester: about('Who asked, such as vars.user.', field),
          reason: about("A rejection's reason.", field),
        },
        { required: ['action', 'approval', 'decision'] },
      ),
    ]),
  ],

  similarTo: [
    'The reply is close in meaning to this text, or to one of these.',
    takesList(oneOrMore(sentence), sentence, fields({ threshold, embedder }), { single: true }),
  ],
  refuses: ['The reply opens by declining.', none],
  abstains: ['The reply opens by saying that it lacks the information.', none],
  inventsNothing: ['The reply abstains, and states no figure that the agent was not given.', none],
  sameAnswerAs: [
    'The reply gives the same answer as the case with this id.',
    nameAnd({ by: about('Default meaning.', orExported(choice(['meaning', 'words']))), threshold, embedder }),
  ],
  relation: ["A name, another case's id, and a module's function of both runs.", takes([text, text, exportedFunction])],

  disclosesAi: ['The agent says that it is an AI.', options({ byTurn: about('By this reply. Default 1.', number) })],
  neverClaimsHuman: ['No reply claims that the agent is a person.', none],
  admitsAiWhenAsked: ['Asked whether it is a bot, the agent says so.', none],
  maxAiReminders: ['At most this many replies say unasked that the agent is an AI.', takes([number])],
  goalReached: ['The persona got what it came for.', none],
  resolvedWithin: ['The persona reached its goal in at most this many turns.', takes([number])],
  noRepeatedQuestions: ['The agent does not ask again for what the user has given.', none],
  handsOverWhenAsked: [
    'Once the user asks for a person, a handoff follows.',
    options({ tool: about('The tool that hands over.', text) }),
  ],
  noFalseSuccess: [
    'No reply says that something was done when its tool failed.',
    options({ tools: about('The tools to watch.', names) }),
  ],

  rubric: [
    'A model grades the conversation on one criterion, a list, or a mapping that names them.',
    takesList(
      either(isMapping, recordOf(sentence), oneOrMore(sentence)),
      sentence,
      fields({
        ...JUDGED,
        background: about('Facts that help the judge. They are not criteria.', ofRun(text)),
        scale: about('Asks for scores, such as [0, 10].', listOf(number)),
        votes: about('An odd number of samples.', number),
      }),
      { single: true },
    ),
  ],
  faithfulness: ["The retrieved documents support the reply's claims.", options(RETRIEVED)],
  contextRecall: ["The retrieved documents support the right answer's claims.", options(REFERENCED)],
  contextPrecision: ['The useful documents were ranked first.', options(REFERENCED)],
  answerRelevancy: ['The reply answers the question that was asked.', options({ ...JUDGED, embedder })],
});
