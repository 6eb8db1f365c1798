import type { Json, JsonObject } from '../../core/json.ts';
import { object, objects } from './fields.ts';

export const PROVIDER_MAY_WRITE = 'the provider would call an MCP server, which may write';

/** The MCP servers that a request lets the provider call, in OpenAI's form and in Anthropic's. */
export function mcpServersIn(body: Json | undefined): JsonObject[] {
  const { tools, mcp_servers: servers } = object(body);
  return [...objects(tools).filter(({ type }) => type === 'mcp'), ...objects(servers)];
}

export function letsProviderWrite(body: Json | undefined): boolean {
  return mcpServersIn(body).some(({ allowed_tools: allowed }) => object(allowed).read_only !== true);
}
