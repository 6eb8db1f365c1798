import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, project, ROOT } from './support/project.ts';

const PAGE = readFileSync(join(ROOT, 'docs/getting-started.md'), 'utf8');

/** Ids and seeds differ from run to run, and a line of `…` stands for any lines. */
function patternOf(output) {
  const escaped = output.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  const general = escaped.replace(/\b[0-9a-f]{16}\b|(?<=-)[0-9a-f]{6}\b|(?<=seed )\d+/g, '[0-9a-f]+');
  return new RegExp(`^${general.replaceAll('…\n', '(?:.*\\n)+')}$`);
}

// The page's first block installs the package. Here it is linked; test/install covers installing it.
test("the guide's files and commands work as they stand, and print what it shows", () => {
  const work = project({ 'package.json': '{}' });
  mkdirSync(work.path('node_modules/.bin'));
  symlinkSync(CLI, work.path('node_modules/.bin/inquest'));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(INQUEST_|FORCE_COLOR|npm_)/.test(name));
  const env = { ...Object.fromEntries(inherited), npm_config_offline: 'true', npm_config_update_notifier: 'false' };
  const failedRunIn = (text) => /inquest replay ([0-9a-f]{8})/.exec(text)?.[1];
  const exits = [];
  let run;

  for (const [, kind, file, body] of PAGE.matchAll(/^```(\w+)(?: title="(.+)")?\n([\s\S]*?)^```/gm)) {
    if (kind === 'ts') work.write(file, body);
    if (kind === 'diff') work.edit(file, /^-(.*)/m.exec(body)[1], /^\+(.*)/m.exec(body)[1]);
    if (kind !== 'console') continue;
    for (const [, command, shown] of body.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
      const typed = command.replace(failedRunIn(PAGE), run);
      const { stdout, stderr, status } = spawnSync(typed, { shell: true, cwd: work.dir, env, encoding: 'utf8' });
      expect(stdout, `${command}\n${stderr}`).toMatch(patternOf(shown));
      run ??= failedRunIn(stdout);
      if (command.startsWith('npx')) exits.push(`${command.split(' ')[2]} ${status}`);
    }
  }
  expect(exits.join(', ')).toBe('init 0, run 1, run 0, drift 1, replay 0, explain 0, pin 0, run 0, run 0, run 0');
  expect(work.read('inquest-report.xml')).toContain('name="on-hold"');
}, 300_000);
