import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { composeServices, DEPLOY, hasPrograms, kustomized, PASSWORDS, pods, resources, run } from './files.ts';

/** A copy of deploy/ with one change. */
function broken(file, from, to) {
  const copy = project();
  cpSync(DEPLOY, copy.dir, { recursive: true });
  copy.edit(file, from, to);
  return copy.dir;
}

describe.runIf(hasPrograms('hadolint'))('the Dockerfiles', () => {
  const lint = (folder) => run('hadolint', ['Dockerfile', 'agent.Dockerfile'], { cwd: folder });

  test('pass hadolint, which rejects broken copies', () => {
    expect(lint(DEPLOY)).toBe('');
    expect(() => lint(broken('Dockerfile', 'USER 1000:1000', 'USER root'))).toThrow('DL3002');
    expect(() => lint(broken('Dockerfile', '--from=build', '--from=biuld'))).toThrow('DL3022');
    expect(() => lint(broken('agent.Dockerfile', '["worker", "fixed.suite.ts"]', 'worker'))).toThrow('DL3025');
  });
});

describe.runIf(hasPrograms('docker-compose'))('the Compose file', () => {
  test('passes docker-compose config, which rejects broken copies', () => {
    expect(Object.keys(composeServices())).toEqual(['migrate', 'postgres', 'server', 'valkey', 'worker']);
    const withChange = (from, to) => () => composeServices(PASSWORDS, broken('compose.yaml', from, to));
    expect(withChange('stop_grace_period', 'stop_grace')).toThrow('stop_grace');
    expect(withChange('migrate: { condition', 'migration: { condition')).toThrow('undefined service "migration"');
  });

  test.each(Object.keys(PASSWORDS))('has no default for %s', (name) => {
    expect(() => composeServices({ ...PASSWORDS, [name]: '' })).toThrow(`${name} is missing a value`);
  });

  test("publishes ports on loopback only, and keeps the owner's password from the application", () => {
    const { migrate, postgres, ...others } = composeServices();
    const ports = [migrate, postgres, ...Object.values(others)].flatMap((service) => service.ports ?? []);
    expect(ports.map((port) => port.host_ip)).toEqual(Array(3).fill('127.0.0.1'));
    expect(JSON.stringify(others)).not.toContain(PASSWORDS.INQUEST_OWNER_PASSWORD);
    expect(others.valkey.profiles).toEqual(['valkey']);
  });
});

describe.runIf(hasPrograms('kustomize', 'kubernetes-validate'))('the manifests', () => {
  function validate(folder, version) {
    const file = project().path('all.yaml');
    writeFileSync(file, kustomized(folder));
    return run('kubernetes-validate', ['--strict', '--kubernetes-version', version, file]);
  }

  test.each(['1.33', '1.37'])('fit the schemas of Kubernetes %s', (version) => {
    // A kind that it does not know is only a warning.
    expect(validate(DEPLOY, version).match(/ passed for resource /g)).toHaveLength(resources().length);
  });

  test.each([
    ['kustomization.yaml', 'canary.yaml', 'canery.yaml', /kustomize exited.*canery/s],
    ['server.yaml', 'readinessProbe', 'readynessProbe', /kubernetes-validate exited.*readynessProbe/s],
    ['canary.yaml', 'backoffLimit: 2', 'backoffLimit: two', /kubernetes-validate exited.*backoffLimit/s],
  ])('a broken %s is rejected', (file, from, to, message) => {
    expect(() => validate(broken(join('kubernetes', file), from, to), '1.37')).toThrow(message);
  });

  test('every pod sets what the restricted standard asks for, and has a read-only root', () => {
    expect(Object.keys(pods())).toHaveLength(6);
    for (const pod of Object.values(pods())) {
      expect(pod.securityContext).toMatchObject({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
      expect(pod.containers.map((container) => container.securityContext)).toEqual([
        { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
      ]);
      expect(JSON.stringify(pod)).not.toMatch(/"host[A-Z]/);
      for (const volume of pod.volumes)
        expect(volume.emptyDir ?? volume.secret ?? volume.persistentVolumeClaim).toBeDefined();
    }
  });

  test('secrets are only referred to, by the pods that need them, and the docs name each', () => {
    expect(resources().map(({ kind }) => kind)).not.toContain('Secret');
    const holders = (name) =>
      Object.entries(pods()).flatMap(([pod, spec]) => (JSON.stringify(spec).includes(name) ? pod : []));
    expect(holders('inquest-owner')).toEqual(['migrate']);
    expect(holders('inquest-signing-key')).toEqual(['checkpoint']);
    expect(holders('inquest-checkpoints')).toEqual(['checkpoint']);
    const docs = readFileSync(join(DEPLOY, '../docs/deploy.md'), 'utf8');
    for (const name of JSON.stringify(pods()).match(/inquest-[a-z-]+/g)) expect(docs).toContain(name);
  });

  test('no CronJob overlaps itself or retries a finding', () => {
    const cronJobs = resources().filter(({ kind }) => kind === 'CronJob');
    expect(cronJobs).toHaveLength(3);
    for (const { spec } of cronJobs) {
      const { podFailurePolicy, template } = spec.jobTemplate.spec;
      expect([spec.concurrencyPolicy, template.spec.restartPolicy]).toEqual(['Forbid', 'Never']);
      expect(podFailurePolicy.rules).toContainEqual({
        action: 'FailJob',
        onExitCodes: { operator: 'In', values: [1, 3] },
      });
    }
  });
});
