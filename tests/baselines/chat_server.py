"""A small chat-completions server on loopback, which answers as each test tells it to."""

import json
import math
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, chances=None, finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text, **message}}
    if chances:
        likeliest = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
        choice["logprobs"] = {"content": [{**likeliest[0], "top_logprobs": likeliest}]}
    return 200, {"choices": [choice]}, {}


def failure(status, message, **headers):
    return status, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(str(self.headers))
        self._send(*self.server.answer(request))

    def do_GET(self):
        if self.path == "/v1/models" and self.server.models:
            self._send(200, {"data": self.server.models}, {})
        else:
            self._send(*failure(404, "Not found"))

    def _send(self, status, content, headers):
        body = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class ChatServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.headers = []
        self.models = []
        self.answer = lambda request: completion("Sí")
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
