import { relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../../test/support/project.ts';
import { projectFiles } from './project-files.ts';

test("a suite's code is its Python agent, and what that imports or names of the project", () => {
  const code = {
    'suite.ts': "agents.python({ function: 'app/agent.py:reply' })",
    'app/agent.py':
      '\uFEFFimport json, rates as r; import late\r\nfrom shop import (\r\n  orders,  # a, b\r\n  VAT)\r\n',
    'app/rates.py': 'open("prompt.md")',
    'app/prompt.md': '',
    'app/late.py': '',
    'app/shop/__init__.py': '',
    'app/shop/orders.py': 'from . import db\nfrom .deep.er import x',
    'app/shop/db.py': '',
    'app/shop/deep/er.py': '',
  };
  const shop = project({ ...code, 'app/unused.py': '', 'app/shop/unused.py': '' });
  const found = [...projectFiles(shop.path('suite.ts')).keys()];
  expect(found.map((file) => relative(shop.dir, file).replaceAll(sep, '/')).sort()).toEqual(Object.keys(code).sort());
});
