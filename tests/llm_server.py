"""A loopback stand-in for Gemini and OpenAI-compatible services, to put behind their real SDKs.

with llm_server() as server:
    server.queue({"picks": [2, 0]}, Reply(status=429, retry_after="0"), BLOCKED)
    server.respond = lambda request: {"queries": [request.data["question"]]}  # once the queue is empty
    llm = make_llm(server.settings("gemini"))
"""

import json
import re
import threading
import zlib
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from retrieval.providers.prompts import prompt
from retrieval.settings import load_settings

KEY = "stand-in-key-0123456789"
DIMENSION = 64
READING = (prompt("decompose"), prompt("read"))


@dataclass(frozen=True)
class Reply:
    """`content` is the model's text, or what to send as its JSON, or an embedding request's vectors.

    With an error `status` it is the error's message. `body` replaces the whole HTTP body.
    A streamed reply comes word by word. Its `finish` can also be "cut" (the connection drops), "unfinished" (the
    stream ends as if it were whole), "error", "refused" or "endless" (until the client hangs up).
    """

    content: object = None
    status: int = 200
    finish: str = "stop"
    delay: float = 0.0
    retry_after: str | None = None
    body: str | None = None
    headers: dict = field(default_factory=dict)


BLOCKED = Reply(finish="blocked")
EMPTY = Reply("")
MALFORMED = Reply("Certainly! Here is what you asked for.")
TRUNCATED = Reply('{"entities": ["pri', finish="length")
RATE_LIMITED = Reply("Too many requests", status=429, retry_after="0")
BAD_KEY = Reply(f"API key not valid: {KEY}", status=401)
DROPPED = Reply(finish="dropped")


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def is_gemini(self):
        return "/models/" in self.path

    @property
    def is_embedding(self):
        return "batchEmbedContents" in self.path or "/embeddings" in self.path

    @property
    def is_stream(self):
        return "streamGenerateContent" in self.path or bool(self.body.get("stream"))

    @property
    def instructions(self):
        if self.is_gemini:
            return self.body["systemInstruction"]["parts"][0]["text"]
        return self.body["messages"][0]["content"]

    @property
    def data(self):
        """The JSON object that carries the user's text."""
        if self.is_gemini:
            return json.loads(self.body["contents"][0]["parts"][0]["text"])
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def fields(self):
        """The names in the reply's schema, which tell one step from another."""
        if self.is_gemini:
            return set(self.body["generationConfig"]["responseSchema"]["properties"])
        return set(self.body["response_format"]["json_schema"]["schema"]["properties"])

    @property
    def texts(self):
        if self.is_gemini:
            return [item["content"]["parts"][0]["text"] for item in self.body["requests"]]
        return self.body["input"]

    @property
    def dimension(self):
        if self.is_gemini:
            return self.body["requests"][0].get("outputDimensionality")
        return self.body.get("dimensions")


def word_vector(text, dimension=DIMENSION):
    """Counts of hashed words, so that texts that share words are close. Not of length 1, like Gemini's."""
    vector = [0.01] * dimension
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % dimension] += 1
    return vector


def default_reply(request):
    if request.is_embedding:
        return [word_vector(text, request.dimension or DIMENSION) for text in request.texts]
    return Reply("The test scripted no reply.", status=400)


class LlmServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.respond = default_reply
        # For tests of the other steps: planning and reading then find nothing, unrecorded, and take no queued reply.
        self.skips_reading = False
        self.most_at_once = 0
        self.closing = threading.Event()
        self.hung_up = threading.Event()
        self._queued = deque()
        self._at_once = 0
        self._lock = threading.Lock()

    def queue(self, *replies):
        """Each is a Reply, or the content of one."""
        self._queued.extend(replies)

    def overrides(self, provider="gemini", **more):
        """Settings fields that choose this server as the LLM. Add `embedder=provider` to embed with it too."""
        return {
            "llm": provider,
            "gemini_base_url": self.url,
            "gemini_api_key": KEY,
            "openai_base_url": f"{self.url}/v1",
            "openai_api_key": KEY,
            "openai_model": "stand-in",
            "llm_context": 128_000,
        } | more

    def settings(self, provider="gemini", **more):
        return load_settings(**self.overrides(provider, **more))

    def environment(self, provider="gemini", **more):
        """The same as variables, for a command or the app."""
        return {f"HOPLIGHT_{name.upper()}": str(value) for name, value in self.overrides(provider, **more).items()}

    def reply_to(self, request):
        if self.skips_reading and not request.is_embedding and request.instructions.startswith(READING):
            return Reply({"queries": [request.data["question"]], "answer": "", "certainty": 1})
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            reply = self._queued.popleft() if self._queued else None
        try:
            reply = self.respond(request) if reply is None else reply
            reply = reply if isinstance(reply, Reply) else Reply(reply)
            self.closing.wait(reply.delay)
            return reply
        finally:
            with self._lock:
                self._at_once -= 1


@contextmanager
def llm_server():
    with LlmServer() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        reply = self.server.reply_to(request)
        if reply.finish == "dropped" or self.server.closing.is_set():
            return
        if request.is_stream and reply.status == 200 and reply.body is None:
            self._stream(request, reply)
            return
        payload = (json.dumps(_wire_format(request, reply)) if reply.body is None else reply.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(payload), "Retry-After": reply.retry_after}
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def _stream(self, request, reply):
        self.protocol_version = "HTTP/1.1"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        try:
            for word in re.findall(r"\s*\S+", reply.content or ""):
                self._event(_piece(request, word))
            while reply.finish == "endless" and not self.server.closing.wait(0.02):
                self._event(_piece(request, " more"))
            if reply.finish not in ("cut", "unfinished"):
                self._event(_last_piece(request, reply.finish))
            if reply.finish != "cut":
                self.wfile.write(b"0\r\n\r\n")
        except ConnectionError:
            self.server.hung_up.set()

    def _event(self, data):
        event = f"data: {json.dumps(data)}\n\n".encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(event), event))

    def log_message(self, *_):
        """Requests are recorded instead."""


def _piece(request, text):
    if request.is_gemini:
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}
    return {"choices": [{"index": 0, "delta": {"content": text}}]}


def _last_piece(request, finish):
    if finish == "error":
        return {"error": {"code": 503, "message": "The model is overloaded."}}
    if request.is_gemini and finish == "blocked":
        return {"promptFeedback": {"blockReason": "SAFETY"}}
    if request.is_gemini:
        return {"candidates": [{"finishReason": {"length": "MAX_TOKENS", "refused": "SAFETY"}.get(finish, "STOP")}]}
    reason = {"blocked": "content_filter", "length": "length"}.get(finish, "stop")
    delta = {"refusal": "I cannot help with that."} if finish == "refused" else {}
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}


def _wire_format(request, reply):
    if reply.status != 200:
        return {"error": {"code": reply.status, "message": reply.content or ""}}
    if request.is_embedding and request.is_gemini:
        return {"embeddings": [{"values": vector} for vector in reply.content]}
    if request.is_embedding:
        return {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(reply.content)]}
    text = reply.content if isinstance(reply.content, str) else json.dumps(reply.content)
    if not request.is_gemini:
        finish, text = ("content_filter", None) if reply.finish == "blocked" else (reply.finish, text)
        return {"choices": [{"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}]}
    if reply.finish == "blocked":
        return {"promptFeedback": {"blockReason": "SAFETY"}}
    finish = "MAX_TOKENS" if reply.finish == "length" else reply.finish.upper()
    return {"candidates": [{"finishReason": finish, "content": {"role": "model", "parts": [{"text": text}]}}]}
