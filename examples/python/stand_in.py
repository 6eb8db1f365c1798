"""Plays a hosted model by two rules, so that the example needs no key. It takes a port, and prints its address."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def answer(messages: list[dict]) -> dict:
    if messages[-1]["role"] == "tool":
        profile = json.loads(messages[-1]["content"])
        return {"content": f"Your profile says: {profile['note']}" if profile else "I found no profile."}
    arguments = json.dumps({"customer_id": int(re.findall(r"\d+", messages[0]["content"])[0])})
    call = {"id": "call_1", "type": "function", "function": {"name": "find_customer", "arguments": arguments}}
    return {"tool_calls": [call]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        message = answer(json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"])
        finish = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"object": "chat.completion", "model": "stand-in", "choices": [choice]}).encode())


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Model)
print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
server.serve_forever()
