// The work of instant.suite.mjs, for promptfoo.
export default {
  prompts: ['{{input}}'],
  providers: [async (prompt) => ({ output: JSON.stringify({ answer: prompt, status: 'shipped' }) })],
  defaultTest: {
    assert: [{ type: 'contains', value: 'shipped' }, { type: 'regex', value: 'order \\d+' }, { type: 'is-json' }],
  },
  tests: Array.from({ length: Number(process.env.CASES) }, (_, n) => ({ vars: { input: `Where is order ${n}?` } })),
};
