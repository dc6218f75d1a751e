"""A small OpenAI-compatible server on loopback, whose ways a test can change."""

import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE_SECONDS = 120  # a limit for a loaded machine, never a measure of speed


class ChatServer(ThreadingHTTPServer):
    """Answers "N frames: QUESTION". A word costs a token, a time six, and an image 64."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hidden-path/v1"
        self.models = ["served"]
        self.image_tokens = 64
        self.kept_frames = 999  # earlier ones are dropped without a word
        self.counts_tokens = True
        self.script = []  # for each coming request, a function of its handler that replies instead
        self.usually = Handler.answer  # once the script has run out
        self.bodies, self.headers = [], []
        self.hung_up = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.headers += [(name.lower(), value) for name, value in self.headers.items()]
        self.reply(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(self.body)
        self.server.headers += [(name.lower(), value) for name, value in self.headers.items()]
        (self.server.script.pop(0) if self.server.script else self.server.usually)(self)

    def answer(self):
        *parts, question = self.body["messages"][0]["content"]
        images = sum(part["type"] == "image_url" for part in parts)
        dropped = max(images - self.server.kept_frames, 0)
        words = f"{images - dropped} frames: {question['text']}".split()
        said = words[: self.body.get("max_tokens") or self.body["max_completion_tokens"]]
        tokens = 6 * (len(parts) - images) + self.server.image_tokens * (images - dropped)
        self.begin()
        for number, word in enumerate(said):
            self.say(" " * (number > 0) + word)
        self.say(None, "stop" if said == words else "length")
        if self.server.counts_tokens:
            usage = {"prompt_tokens": tokens + len(words), "completion_tokens": len(said)}
            self.event({"choices": [], "usage": usage})
        self.wfile.write(b"data: [DONE]\n\n")

    def answer_as_a_reasoning_model_of_openai(self):
        if "max_tokens" in self.body:
            self.refuse(
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead."
            )
        elif self.body.get("temperature", 1) != 1:
            self.refuse(
                "Unsupported value: 'temperature' does not support 0 with this model. "
                "Only the default (1) value is supported."
            )
        elif self.body["max_completion_tokens"] == 1:
            self.refuse(
                "Could not finish the message because max_tokens or model output limit was "
                "reached. Please try again with higher max_tokens."
            )
        else:
            self.answer()

    def answer_as_a_thinking_model_of_ollama(self):
        if self.body.get("reasoning_effort") == "none" or self.body["max_tokens"] > 1000:
            self.answer()
        else:
            self.begin()
            self.event({"choices": [{"delta": {"content": "", "reasoning": "Let me see"}}]})
            self.say("", "length")

    def refuse(self, words):
        self.reply(400, {"error": {"message": words, "type": "invalid_request_error"}})

    def reply(self, status, body):
        self.begin(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def begin(self, status=200, kind="text/event-stream"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()

    def say(self, text, ending=None):
        self.event({"choices": [{"delta": {"content": text}, "finish_reason": ending}]})

    def event(self, body):
        self.wfile.write(f"data: {json.dumps(body)}\n\n".encode())

    def fall_silent(self):
        if select.select([self.connection], [], [], PATIENCE_SECONDS)[0]:
            self.server.hung_up.set()
