import { textAt } from '../attributes.ts';
import type { SpanDialect } from '../reading.ts';

const CONVERSATION = ['session.id', 'gen_ai.conversation.id'];
const USER = ['user.id', 'enduser.id', 'gen_ai.user.id'];
const OWN_USER = /(^|\.)user_?id$/i;
const ENVIRONMENT = ['deployment.environment.name', 'deployment.environment'];

/** OpenTelemetry's conventions for any service, whatever it does. */
export const general: SpanDialect = {
  name: 'otel',
  // Headers hold credentials and cookies.
  mapped:
    /^((session|user|enduser)\.id$|service\.(name|version)$|telemetry\.|http\.(request|response)\.header\.|process\.command)/,
  read({ attributes, resource }) {
    const text = (keys: string[]): string | undefined => textAt(attributes, ...keys) ?? textAt(resource, ...keys);
    const service = textAt(resource, 'service.name');
    return {
      conversation: text(CONVERSATION),
      // Erasure must also find a person whom an application names under a key of its own.
      user: text(USER) ?? textAt(attributes, ...Object.keys(attributes).filter((key) => OWN_USER.test(key))),
      runName: service?.startsWith('unknown_service') ? undefined : service,
      version: textAt(resource, 'service.version'),
      environment: text(ENVIRONMENT),
    };
  },
};
