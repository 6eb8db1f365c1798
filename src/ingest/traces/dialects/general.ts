import { textAt } from '../attributes.ts';
import type { SpanDialect } from '../reading.ts';

const CONVERSATION = ['session.id', 'gen_ai.conversation.id'];
const USER = ['user.id', 'enduser.id', 'gen_ai.user.id'];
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
      user: text(USER),
      runName: service?.startsWith('unknown_service') ? undefined : service,
      version: textAt(resource, 'service.version'),
      environment: text(ENVIRONMENT),
    };
  },
};
