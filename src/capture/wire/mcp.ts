import type { Json, JsonObject } from '../../core/json.ts';
import { object, objects } from './fields.ts';

export const PROVIDER_MAY_WRITE = 'the provider would call an MCP server, which may write';

/** The MCP servers that a request lets the provider call, in OpenAI's, Anthropic's and Gemini's forms. */
export function mcpServersIn(body: Json | undefined): JsonObject[] {
  const { tools, mcp_servers: servers } = object(body);
  const asTools = objects(tools).filter(({ type }) => type === 'mcp' || type === 'mcp_server');
  return [...asTools, ...objects(servers), ...unreportedServersIn(body)];
}

/** Those of Gemini's `generateContent`, whose reply has no part for a call to one. It takes either spelling of a field. */
export function unreportedServersIn(body: Json | undefined): JsonObject[] {
  return objects(object(body).tools)
    .flatMap((tool) => objects(tool.mcpServers ?? tool.mcp_servers))
    .map((server) => object(server.streamableHttpTransport ?? server.streamable_http_transport));
}

export function letsProviderWrite(body: Json | undefined): boolean {
  return mcpServersIn(body).some(({ allowed_tools: allowed }) => object(allowed).read_only !== true);
}
