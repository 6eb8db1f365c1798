import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { PASSWORD } from '../support/databases.ts';
import { available } from '../support/needs.ts';
import { ROOT } from '../support/project.ts';

export const DEPLOY = join(ROOT, 'deploy');
export const PASSWORDS = {
  INQUEST_OWNER_PASSWORD: PASSWORD,
  INQUEST_APP_PASSWORD: "it's/@ #app",
  VALKEY_PASSWORD: 'queue-5512',
};

export function hasPrograms(...names) {
  const folders = process.env.PATH.split(delimiter);
  const missing = names.filter((name) => !folders.some((folder) => existsSync(join(folder, name))));
  return available(missing.length === 0, `not on PATH: ${missing.join(', ')}; see "What was run" in docs/deploy.md`);
}

/** Its standard output. A failure throws with all that it said. */
export function run(program, args, options = {}) {
  try {
    return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', ...options });
  } catch (error) {
    throw new Error(`${program} exited with ${error.status}: ${error.stdout}${error.stderr}`);
  }
}

/** As Compose itself reads them, with every profile, and without a developer's own .env. */
export function composeServices(variables = PASSWORDS, folder = DEPLOY) {
  const args = ['--env-file', '/dev/null', '--profile', '*', 'config', '--no-env-resolution', '--format', 'json'];
  return JSON.parse(run('docker-compose', args, { cwd: folder, env: { PATH: process.env.PATH, ...variables } }))
    .services;
}

export function kustomized(folder = DEPLOY) {
  return run('kustomize', ['build', join(folder, 'kubernetes')]);
}

export function resources() {
  return parseAllDocuments(kustomized()).map((document) => document.toJS());
}

/** Each pod's specification, by its container's name. */
export function pods() {
  const specs = resources().flatMap(({ spec }) => (spec?.jobTemplate?.spec ?? spec)?.template?.spec ?? []);
  return Object.fromEntries(specs.map((spec) => [spec.containers[0].name, spec]));
}
