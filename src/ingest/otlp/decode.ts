import { badInput, isInquestError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { Batch, type Decoded, Fault } from './batch.ts';
import { readResources, resourcesOf } from './from-json.ts';
import { ProtobufRequest } from './from-protobuf.ts';

export type { Decoded };

/** Reads an ExportTraceServiceRequest. A bad span is rejected alone; a body that cannot be read throws. */
export function decodeProtobuf(bytes: Uint8Array): Decoded {
  const batch = new Batch();
  try {
    new ProtobufRequest(bytes, batch).read();
  } catch (error) {
    if (isInquestError(error)) throw error;
    const reason = error instanceof Fault ? error.reason : 'it is not valid protobuf';
    throw badInput(`The request cannot be read as OTLP traces: ${reason}. Send a whole ExportTraceServiceRequest.`);
  }
  return batch.decoded;
}

/** The same for OTLP/JSON. Parse it with `parseExact`, or times that are written as numbers will have been rounded. */
export function decodeJson(request: unknown): Decoded {
  const batch = new Batch();
  const resources = resourcesOf(request);
  try {
    // An exporter with nothing to send writes {}.
    const isEmpty = isObject(request) && Object.values(request).every((value) => value === null);
    if (resources === undefined && !isEmpty) throw new Fault('it has no "resourceSpans"');
    readResources(resources, batch);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw badInput(`The request cannot be read as OTLP traces: ${error.reason}. Send an ExportTraceServiceRequest.`);
  }
  return batch.decoded;
}
