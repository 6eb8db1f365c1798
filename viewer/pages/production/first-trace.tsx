import { type ReactNode, useState } from 'react';
import { hasToken } from '../../api.ts';
import { Command, Snippet } from '../../ui/command.tsx';
import { Card } from '../../ui/page.tsx';

export function FirstTrace(): ReactNode {
  const [trace] = useState(sampleTrace);
  const settings = [
    `export OTEL_EXPORTER_OTLP_ENDPOINT=${location.origin}`,
    'export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf',
    ...(hasToken() ? ['export OTEL_EXPORTER_OTLP_HEADERS="Authorization=Bearer%20$TOKEN"'] : []),
  ];
  const authorization = hasToken() ? ' -H "authorization: Bearer $TOKEN"' : '';
  return (
    <Card title="No production runs yet">
      <p>
        Point your application's OpenTelemetry exporter at this server. A trace shows here by itself once it has been
        quiet, by default for 10 seconds.{hasToken() && ' TOKEN is a token with the role "ingest".'}
      </p>
      <Snippet text={settings.join('\n')} />
      <p>Or send one by hand:</p>
      <Snippet
        text={`curl ${location.origin}/v1/traces${authorization} -H 'content-type: application/json' -d '${trace}'`}
      />
      <p>To check each run as it arrives, and be alerted when the service changes, start the server with a suite:</p>
      <Command words={['serve', '--monitor', 'suite.yaml']} />
    </Card>
  );
}

function sampleTrace(): string {
  const id = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, '0')).join('');
  const now = `${Date.now()}000000`;
  const attributes = Object.entries({
    'openinference.span.kind': 'AGENT',
    'input.value': 'Hello',
    'output.value': 'Hi there',
  }).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const span = { traceId: id, spanId: id.slice(16), name: 'hello', startTimeUnixNano: now, endTimeUnixNano: now };
  return JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [{ ...span, attributes }] }] }] });
}
