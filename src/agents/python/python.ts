import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { activeFrame, ambient } from '../../capture/context.ts';
import { badInput } from '../../core/errors.ts';
import { fields, must, name } from '../../core/rules.ts';
import type { Agent } from '../agent.ts';
import { Host } from './host.ts';

export interface PythonOptions {
  /** The file and the function in it, such as `agent.py:reply`. */
  function: string;
  /** The interpreter, such as `.venv/bin/python`. Default: `python3`. */
  python?: string;
}

const TARGET = /^(.+\.py):([\p{L}_][\p{L}\d_]*)$/u;
const RULES = fields(
  {
    function: must((value) => TARGET.test(String(value)), "a file and a function in it, such as 'agent.py:reply'"),
    python: name,
  },
  'function',
);

/** A Python function as the agent. One process serves every trial, and its steps are recorded as this one's are. */
export function python(options: PythonOptions): Agent<object> {
  RULES(options, 'python');
  const [, path = '', entry = ''] = TARGET.exec(options.function) ?? [];
  const file = resolve(path);
  if (!existsSync(file)) throw badInput(`python.function names ${file}, and there is no such file`);
  const interpreter = options.python ?? (process.platform === 'win32' ? 'python' : 'python3');
  const host = new Host({ interpreter, file, entry, cwd: process.cwd() });
  ambient.starting = [...(ambient.starting ?? []), host.process().ready];
  return async (input) => {
    const frame = activeFrame();
    if (!frame) throw badInput('agents.python() works inside a run. Give it to a suite, or to runCase().');
    return host.session(frame).turn(frame, input);
  };
}
