import { resolve } from 'node:path';
import { loadWithoutWriting } from '../capture/scratch.ts';
import { badInput } from '../core/errors.ts';
import { Secrets } from '../core/secrets.ts';
import { quote } from '../core/text.ts';
import { monitoredChecks } from '../monitor/checker.ts';
import { parseSchedule } from '../monitor/schedule.ts';
import { webhookTarget } from '../monitor/webhook.ts';
import { monitors } from '../server/monitors.ts';
import type { Part } from '../server/server.ts';
import { STORE_FILE, shareLocation } from '../store/location.ts';
import { loadSuite } from '../suite/load.ts';
import { catchStrayErrors } from '../suite/stray-errors.ts';
import type { Suite } from '../suite/suite.ts';
import { dataFilesBeside } from './data-files.ts';

export interface MonitorFlags {
  monitor?: string[];
  schedule?: string[];
  webhook?: string;
}

/** Reads the flags and loads the suites, so that a mistake ends the command before it serves. */
export async function monitoringFor(flags: MonitorFlags, location: string, log: (line: string) => void): Promise<Part> {
  const { monitor: paths = [], schedule = [] } = flags;
  if (paths.length + schedule.length === 0)
    throw badInput('--webhook has nothing to post. Add --monitor or --schedule.');
  const webhook = webhookTarget(flags.webhook);
  const schedules = schedule.map(parseSchedule);
  const twice = schedules.find(({ file }, index) => schedules.findIndex((other) => other.file === file) < index);
  if (twice) throw badInput(`--schedule names ${twice.name} twice. Give it one pattern.`);
  const inquest = [...process.execArgv.filter((flag) => !flag.startsWith('--inspect')), resolve(process.argv[1] ?? '')];
  return monitors({ suites: await loadSuites(paths, location, log), schedules, webhook, inquest });
}

async function loadSuites(paths: string[], location: string, log: (line: string) => void): Promise<Suite[]> {
  if (paths.length === 0) return [];
  const folder = process.cwd();
  shareLocation(location);
  loadWithoutWriting('inspect', paths.flatMap(dataFilesBeside), STORE_FILE);
  const suites: Suite[] = [];
  for (const path of paths) {
    process.chdir(folder);
    const { suite } = await loadSuite(path);
    if (monitoredChecks(suite).length === 0)
      throw badInput(
        `${path} has no top-level check that can judge a stored run. Add some beside its name: checks: [ … ].`,
      );
    for (const other of suites) refuseClash(path, suite, other);
    suites.push(suite);
  }
  catchStrayErrors((message) => log(Secrets.fromEnvironment().redactText(message)));
  return suites;
}

/** Alerts go by a suite's name, and a run has one score for each name of a check. */
function refuseClash(path: string, suite: Suite, other: Suite): void {
  if (suite.name === other.name) throw badInput(`${path}: another monitor is named ${quote(suite.name)}. Rename one.`);
  const [mine, theirs] = [suite.monitor?.service, other.monitor?.service];
  if (mine !== undefined && theirs !== undefined && mine !== theirs) return;
  const taken = monitoredChecks(other).map(({ check }) => check.name);
  const shared = monitoredChecks(suite).find(({ check }) => taken.includes(check.name));
  if (!shared) return;
  throw badInput(
    `${path}: the monitor ${quote(other.name)} also has the check ${quote(shared.check.name)}, for the same runs. ` +
      'Rename one with checks.named(), or give each suite its own monitor.service.',
  );
}
