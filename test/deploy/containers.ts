// Starts what a Compose service or a pod describes, from the images that dockerfile.ts built.
import { onTestFailed, onTestFinished } from 'vitest';
import { eventually } from '../support/serving.ts';
import { startIn } from './sandbox.ts';

/** `site` has the `images`, the `folders` and `secrets` by the files' names for them, and the `addresses` to change. */
export function startService(site, service, args = service.command) {
  const mounts = [
    ...service.tmpfs.map((target) => ({ target })),
    ...(service.volumes ?? []).map(({ source, target, read_only }) => ({
      source: site.folders[source.split('/').at(-1)],
      target,
      readOnly: read_only,
    })),
  ];
  return start(site, service.image, args, { env: service.environment, mounts, readOnly: service.read_only });
}

export function startPod(site, pod, args = pod.containers[0].args) {
  const [{ image, env = [], envFrom, volumeMounts, securityContext }] = pod.containers;
  const variables = Object.assign({}, ...envFrom.map(({ secretRef }) => site.secrets[secretRef.name]));
  for (const { name, valueFrom } of env)
    variables[name] = site.secrets[valueFrom.secretKeyRef.name][valueFrom.secretKeyRef.key];
  const mounts = volumeMounts.map(({ name, mountPath, readOnly }) => {
    const { secret, persistentVolumeClaim } = pod.volumes.find((volume) => volume.name === name);
    return {
      source: site.folders[secret?.secretName ?? persistentVolumeClaim?.claimName],
      target: mountPath,
      readOnly,
    };
  });
  return start(site, /([\w-]+):[^:]+$/.exec(image)[1], args, {
    env: variables,
    mounts,
    readOnly: securityContext.readOnlyRootFilesystem,
    user: `${pod.securityContext.runAsUser}:${pod.securityContext.runAsGroup}`,
  });
}

function start(site, name, args, settings) {
  const image = site.images[name];
  const local = (text) =>
    Object.entries(site.addresses).reduce((result, [from, to]) => result.replaceAll(from, to), text);
  const own = Object.entries(settings.env).map(([variable, value]) => [variable, local(value)]);
  const env = { HOME: '/home/node', ...image.env, ...Object.fromEntries(own) };
  const exec = (command) => startIn({ ...image, ...settings, env }, command.map(local));
  const started = exec([...image.entrypoint, ...(args ?? image.command)]);
  const said = () => started.seen.stdout + started.seen.stderr;
  onTestFinished(() => started.stop('SIGKILL'));
  onTestFailed(() => void process.stderr.write(`${name} ${args ?? ''} said:\n${said()}`));
  let ended = false;
  started.done.then(() => {
    ended = true;
  });
  return {
    ...started,
    exec: (command) => exec(command).done,
    isHealthy: async () => (await exec(image.health).done).code === 0,
    async says(text) {
      await eventually(() => ended || said().includes(text));
      if (!said().includes(text)) throw new Error(`It ended before it said "${text}":\n${said()}`);
    },
  };
}
