# docs/python.md walks through this example.
name: python-support
setup: { model: gpt-4o-mini }
agent:
  python: { function: agent.py:reply }
checks:
  - calledTool: find_customer
  - contains: "[card]"
cases:
  - { id: plain-card, input: "What do you know about me?", vars: { customerId: 7 } }
  - { id: spaced-card, input: "What do you know about me?", vars: { customerId: 8821 } }
