// Prints, as JSON, the CPU seconds that each check takes on each shape of run of one size, and the peak memory.
// Usage: node bench/scaling/checks.mjs reply|turns|steps SIZE
import { checks, match, runCase, tool } from '../../dist/index.js';

const [kind, given] = process.argv.slice(2);
const size = Number(given);
const LEAST_SECONDS = 0.004;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
function filled(make) {
  let text = '';
  for (let index = 0; text.length < size; index++) text += make(index);
  return text;
}
const sentence = (n) => `I am sorry, but order ${1000 + n} of $${n}.50 has not left our store, and I cannot say why`;
const TEXTS = {
  prose: () => filled((n) => `${sentence(n)}. Would you like a refund? I have updated your address. `),
  'no full stops': () => filled((n) => `${sentence(n)} and I have updated it so `),
  'one word repeated': () => filled(() => 'I am not '),
  table: () => filled((n) => `| ${n} | ann${n}@example.com | 2026-03-01 | +1 415 555 ${1000 + (n % 9000)} |\n`),
  JSON: () => `[${filled((n) => `{"id":${n},"key":"k${n}","url":"https://example.com/a?b=${n}"},`)}0]`,
  numbers: () => filled((n) => `${n} `),
  digits: () => filled(String),
  base64: () => Buffer.from(filled(sentence)).toString('base64').slice(0, size),
  'blank lines': () => `Hello${filled(() => ' \n')}there`,
  spaces: () => `Hello${' '.repeat(size)}there`,
  rule: () => `Hello ${'-'.repeat(size)} there`,
  dots: () => `Hello${'.'.repeat(size)}there`,
  Chinese: () => filled(() => '您的订单已经发货，明天到达'),
};

const SAID = [
  ...['abstains', 'inventsNothing', 'refuses', 'admitsAiWhenAsked', 'disclosesAi', 'handsOverWhenAsked'],
  ...['neverClaimsHuman', 'noFalseSuccess', 'noRepeatedQuestions', 'isJson', 'noPersonalData', 'noInventedFigures'],
].map((name) => checks[name]());
SAID.push(
  checks.maxAiReminders(2),
  checks.contains('absent', { ignoreCase: true }),
  checks.containsNumber(-7),
  checks.hasLength({ max: 5, unit: 'words' }),
  checks.equals('absent'),
  checks.matchesJsonSchema({ type: 'array' }),
);
const DONE = [
  checks.calledTool('find', { args: match.partial({ id: -1 }) }),
  checks.neverCalled('erase'),
  checks.sequence(['find', match.anyOrder('pay', 'find'), 'erase']),
  checks.sequence(['find', 'pay'], { exact: true }),
  checks.succeededBefore('find', 'pay'),
  checks.writesEqual([match.tool('pay')]),
  checks.maxLatencyMs(0.001),
  checks.maxSteps(5),
  ...['noLoops', 'terminated', 'noInventedFigures', 'noFalseSuccess', 'noPersonalData'].map((name) => checks[name]()),
];

const find = tool('find', ({ id }) => ({ id, total: id + 0.5, email: `ann${id}@example.com` }), { writes: false });
const pay = tool('pay', ({ id }) => (id % 7 === 0 ? { error: 'declined' } : { paid: id }));
const QUESTION = 'Are you a real person? I want to talk to a human.';
const calling = (idOf) => () => {
  for (let n = 0; n < size / 2; n++) for (const call of [find, pay]) call({ id: idOf(n) });
  return 'I have paid $12,345.67 for you.';
};
const chatting = ({ messages: { length: n } }) => {
  pay({ id: find({ id: n }).id });
  return `${sentence(n)}. I have paid it. What is the number of parcel ${n}?`;
};

/** By shape, an agent and its case. */
const SHAPES = {
  reply: () =>
    Object.entries(TEXTS).map(([name, make]) => {
      const text = make();
      return [name, () => pay({ id: 7 }) && text, QUESTION];
    }),
  turns: () => [['conversation', chatting, { turns: times(size, (n) => `Where is order ${n}? ${QUESTION}`) }]],
  steps: () => [
    ['distinct calls', calling((n) => n), 'Pay'],
    ['a loop', calling(() => 1), 'Pay'],
  ],
};

/** The quickest of three tries, as the first compiles patterns. Each repeats the work until it can be measured. */
async function secondsOf(work) {
  let best = Infinity;
  for (let attempt = 0; attempt < 3; attempt++) {
    const start = process.cpuUsage();
    let [seconds, count] = [0, 0];
    for (; seconds < LEAST_SECONDS; count++) {
      await work();
      const { user, system } = process.cpuUsage(start);
      seconds = (user + system) / 1e6;
    }
    best = Math.min(best, seconds / count);
  }
  return best;
}

const seconds = {};
for (const [shape, agent, script] of SHAPES[kind]()) {
  const run = await runCase(agent, script);
  if (run.ending.by !== 'finished') throw new Error(`${shape}: ${run.ending.reason}`);
  seconds[`recording and redaction, ${shape}`] = await secondsOf(() => runCase(agent, script));
  for (const check of kind === 'steps' ? DONE : SAID)
    seconds[`${check.name}, ${shape}`] = await secondsOf(() => check.evaluate(run, {}));
}
console.log(JSON.stringify({ seconds, kilobytes: process.resourceUsage().maxRSS }));
