import { resolve } from 'node:path';
import type { RecordedRequest } from '../../capture/http/request.ts';
import type { RecordedResponse } from '../../capture/http/response.ts';
import { tagOf } from '../../core/codec.ts';
import { badInput, isInquestError, messageOf } from '../../core/errors.ts';
import { isObject, tryParse } from '../../core/json.ts';
import { MIB, readLimitedText } from '../../core/limits.ts';
import type { Run, Step } from '../../core/run.ts';
import { atStep, blame, ofReply } from '../blame.ts';
import { type Check, type Finding, inconclusive } from '../check.ts';
import { describeCall, isText, requireOptions, requireThat } from './arguments.ts';
import { Operation } from './openapi-operation.ts';

const DESCRIPTION_FILE = { bytes: 32 * MIB, remedy: 'Give it only the paths that are tested.' };

const EXAMPLE = "matchesOpenApi('openapi.yaml', 'GET /orders/{id}', { status: 200 })";

interface OpenApiOptions {
  /** `http` checks every response that the run received from the operation, instead of the reply. */
  on?: 'reply' | 'http';
  /** The status whose schema the reply must fit. By default, the lowest success. */
  status?: number;
}

/** The reply, or the recorded HTTP responses, fit an operation. `description` is an object, or a JSON or YAML file. */
export function matchesOpenApi(description: string | object, operation: string, options: OpenApiOptions = {}): Check {
  requireThat(
    (isText(description) || isObject(description)) && isText(operation),
    'a description and an operation',
    EXAMPLE,
  );
  requireOptions(options, ['on', 'status'], EXAMPLE);
  const { on = 'reply', status } = options;
  requireThat(on === 'reply' || on === 'http', "'reply' or 'http' for on", EXAMPLE);
  const isStatus = on === 'reply' && /^[1-5]\d\d$/.test(String(status));
  requireThat(status === undefined || isStatus, 'an HTTP status, and only for the reply', EXAMPLE);

  const open = (document: unknown): Operation => {
    const opened = new Operation(document, operation);
    if (on === 'reply') opened.replySchema(status);
    return opened;
  };
  const text =
    typeof description === 'string' || description instanceof URL ? read(description) : JSON.stringify(description);
  const json = tryParse(text);
  // Only YAML has to wait for its parser.
  let opened: Operation | Promise<Operation> | undefined = json === undefined ? undefined : open(json);
  const check: Check = {
    name: describeCall('matchesOpenApi', operation, options).name,
    source: text,
    async evaluate(run) {
      opened ??= import('yaml').then(({ parse }) => open(parse(text, { merge: true, uniqueKeys: false })));
      const found = await opened;
      return on === 'http'
        ? judgeCalls(found, run)
        : found.judgeBody('the reply', found.replySchema(status), run.output);
    },
  };
  return on === 'reply' ? ofReply(check) : check;
}

function read(file: string | URL): string {
  try {
    return readLimitedText(typeof file === 'string' ? resolve(file) : file, DESCRIPTION_FILE);
  } catch (error) {
    if (isInquestError(error)) throw error;
    throw badInput(`matchesOpenApi() cannot read its description: ${messageOf(error)}.`);
  }
}

async function judgeCalls(operation: Operation, { steps, captured }: Run): Promise<Finding> {
  const calls = steps.filter(({ kind, input }) => {
    const { method, url } = Object(input) as RecordedRequest;
    return (kind === 'http' || kind === 'model') && operation.serves(method, url);
  });
  const findings = await Promise.all(
    calls.map(async (call) => blame(await judgeCall(operation, call), () => atStep(call))),
  );
  const [gap] = captured.gaps ?? [];
  if (gap) findings.push(inconclusive(`the run may lack responses of ${operation.label}: ${gap}`));
  const worst = ['fail', 'inconclusive', 'pass'].flatMap((wanted) =>
    findings.filter(({ outcome }) => outcome === wanted),
  );
  return worst[0] ?? inconclusive(`the run holds no call of ${operation.label}`);
}

async function judgeCall(operation: Operation, { output }: Step): Promise<Finding> {
  const { ending, status, headers, body } = Object(output) as RecordedResponse;
  if (ending !== 'complete' || tagOf(body) === 'unrecorded')
    return inconclusive(`a response of ${operation.label} was not recorded in full`);
  return operation.judgeResponse(status, headers['content-type'] ?? '', typeof body === 'string' ? body : '');
}
