"""Reads a server with the API client of Langfuse's SDK, whose models refuse a reply that breaks the specification."""

from langfuse import get_client

langfuse = get_client()
cursor = langfuse.api.observations.get_many().meta.cursor
[observation, _] = langfuse.api.observations.get_many(cursor=cursor).data
[score] = langfuse.api.scores.get_many(trace_id=observation.trace_id, cursor=cursor).data
print(observation.model, score.subject.kind, len(langfuse.get_dataset("qa/refunds").items))
