"""An application traced with Langfuse's own SDK. Later it scores the trace whose id comes on standard input."""

import sys

from langfuse import get_client, observe, propagate_attributes

langfuse = get_client()


@observe(as_type="tool")
def find_order(order_id):
    return {"status": "shipped"}


@observe(as_type="generation", capture_input=False)
def answer(question):
    langfuse.update_current_generation(
        model="gpt-4o",
        model_parameters={"temperature": 0.2},
        input=[{"role": "user", "content": question}],
        usage_details={"input": 20, "input_cached_tokens": 80, "output": 5},
    )
    return "It has shipped."


@observe(as_type="agent")
def support(question):
    with propagate_attributes(user_id="u-8821", session_id="s-1", tags=["live"], metadata={"plan": "gold"}):
        find_order(order_id=7)
        langfuse.score_current_trace(name="helpful", value=0.9)
        return answer(question)


assert langfuse.auth_check()
support("Where is order 7?")
langfuse.flush()
print("flushed", flush=True)
langfuse.create_score(trace_id=sys.stdin.read(), name="review", value="fail", comment="Too curt")
langfuse.flush()
