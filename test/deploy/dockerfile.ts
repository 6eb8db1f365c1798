// Carries out a Dockerfile's steps without a container engine. An instruction that it does not know is an error.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, relative, resolve } from 'node:path';
import { run } from './files.ts';
import { BASE_PATH, startIn } from './sandbox.ts';

const APT = /^apt-get update && apt-get install -y --no-install-recommends ([\w -]+) && rm -rf \S+$/;

/** Gives the last stage: its `root` folder under `scratch`, and its settings. `images` are earlier results, by name. */
export async function build(file, context, scratch, images = {}) {
  const [globals, ...stages] = parse(file);
  const args = Object.fromEntries(globals.map(([, text]) => text.split('=')));
  const source = { folder: context, admits: contextFilter(file, context) };
  const built = {};
  // Stages run side by side, and one waits where it copies from another.
  const results = stages.map(([[, from], ...steps]) => {
    const [base, , name] = expand(from, args).split(' ');
    built[name] = runStage(startingFrom(base, scratch, images), steps, source, built);
    return built[name];
  });
  return (await Promise.all(results)).at(-1);
}

/** Lists of [instruction, text]: those before the first FROM, and then one for each stage. */
function parse(file) {
  const lines = readFileSync(file, 'utf8')
    .replace(/^\s*#.*\n/gm, '')
    .replace(/\s*\\\n\s*/g, ' ')
    .split('\n');
  const stages = [[]];
  for (const line of lines.filter(Boolean)) {
    if (line.startsWith('FROM ')) stages.push([]);
    stages.at(-1).push(/^(\w+) (.*)$/.exec(line).slice(1));
  }
  return stages;
}

function startingFrom(base, scratch, images) {
  const root = join(mkdtempSync(join(scratch, 'stage-')), 'root');
  if (images[base]) {
    run('cp', ['--archive', '--link', images[base].root, root]);
    return { ...structuredClone(images[base]), root };
  }
  if (!/^node:\d+-bookworm/.test(base)) throw new Error(`This machine cannot stand in for ${base}.`);
  mkdirSync(join(root, 'etc'), { recursive: true });
  return { root, workdir: '/', env: { PATH: BASE_PATH } };
}

async function runStage(image, steps, source, built) {
  for (const [instruction, text] of steps) {
    if (instruction === 'RUN') await runStep(image, text);
    else if (instruction === 'COPY') await copy(image, text.split(' '), source, built);
    else if (instruction === 'ENV') {
      for (const [name, value] of text.split(' ').map((pair) => pair.split('=')))
        image.env[name] = expand(value, image.env);
    } else if (instruction === 'WORKDIR') {
      image.workdir = resolve(image.workdir, text);
      mkdirSync(join(image.root, image.workdir), { recursive: true });
    } else if (instruction === 'USER') image.user = text;
    else if (instruction === 'ENTRYPOINT') image.entrypoint = JSON.parse(text);
    else if (instruction === 'CMD') image.command = JSON.parse(text);
    else if (instruction === 'HEALTHCHECK')
      image.health = text === 'NONE' ? undefined : JSON.parse(text.split(' CMD ')[1]);
    else if (instruction !== 'EXPOSE') throw new Error(`${instruction} is not supported here.`);
  }
  return image;
}

async function runStep(image, script) {
  // /usr is this machine's, so Debian's packages are not installed: they must be there.
  const packages = APT.exec(script)?.[1];
  if (packages) return void run('dpkg', ['--status', ...packages.split(' ')]);
  // npm's settings, its cache and the compiler's are this machine's too.
  const mounts = [
    { target: '/tmp' },
    { source: '/etc', target: '/etc', readOnly: true },
    { source: homedir(), target: homedir() },
  ];
  const own = Object.entries(process.env).filter(([name]) => !/^(npm_|INQUEST_|VITEST|NODE_ENV|TMPDIR)/.test(name));
  const env = { ...Object.fromEntries(own), npm_config_prefer_offline: 'true', ...image.env };
  const { code, stdout, stderr } = await startIn({ ...image, env, mounts }, ['sh', '-c', script]).done;
  if (code !== 0) throw new Error(`RUN ${script} exited with ${code}:\n${stdout}${stderr}`);
}

async function copy(image, words, { folder, admits }, built) {
  const stage = words[0].startsWith('--from=') && (await built[words.shift().slice('--from='.length)]);
  const target = join(image.root, resolve(image.workdir, words.pop()));
  for (const name of words) {
    const from = join(stage ? stage.root : folder, name);
    if (!stage && !admits(from)) throw new Error(`COPY ${name}: it is ignored.`);
    if (stage) run('cp', ['--archive', '--link', '--no-target-directory', from, target]);
    else
      cpSync(from, statSync(from).isFile() ? join(target, basename(name)) : target, {
        recursive: true,
        filter: admits,
      });
  }
}

/** The last pattern that matches a path, or a folder above it, decides. */
function contextFilter(file, context) {
  const list = [`${file}.dockerignore`, join(context, '.dockerignore')].find(existsSync);
  const patterns = readFileSync(list, 'utf8')
    .split('\n')
    .filter((line) => /^[^#]/.test(line));
  const matches = (pattern, path) => {
    const parts = { '**/': '(.*/)?', '*': '[^/]*', '.': '\\.', '!': '' };
    return new RegExp(`^${pattern.replace(/\*\*\/|[*.!]/g, (part) => parts[part])}(/|$)`).test(path);
  };
  return (path) => patterns.findLast((pattern) => matches(pattern, relative(context, path)))?.startsWith('!') ?? true;
}

function expand(text, variables) {
  return text.replace(/\$\{?(\w+)\}?/g, (_, name) => variables[name]);
}
