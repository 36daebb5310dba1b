"""Stand-ins on loopback: a server that records what is posted to it, a browser's push keys, and Telegram's Bot API."""

import base64
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


class Receiver:
    """A context manager. `respond(path, headers, body)` gives status, headers and body; by default an empty 200."""

    def __init__(self, respond=None):
        self.received = []
        self.respond = respond or (lambda *_: (200, {}, b""))
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = (self.path, self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0))))
                receiver.received.append(request)
                status, headers, body = receiver.respond(*request)
                self.send_response(status)
                for header in {"Content-Length": len(body), **headers}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class PushKeys:
    """What a browser makes when it subscribes."""

    def __init__(self):
        self._private, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)

    def subscription(self, endpoint):
        public = self._private.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": public, "auth": self._auth}
        return {
            "endpoint": endpoint,
            "keys": {k: base64.urlsafe_b64encode(v).decode().rstrip("=") for k, v in keys.items()},
        }

    def decrypt(self, body):
        return json.loads(
            http_ece.decrypt(body, private_key=self._private, auth_secret=self._auth, version="aes128gcm")
        )


class BotApi(Receiver):
    """It hands an update out until a later offset confirms it. `refusals` holds errors for a method's next calls."""

    TOKEN = "4711:not-a-real-token"

    def __init__(self):
        super().__init__(self._respond)
        self.updates, self.sent, self.files, self.refusals = [], [], {}, {}
        self.drafts = []
        self._ids = count(100)
        self._news = threading.Condition()

    def push(self, update):
        with self._news:
            self.updates.append(update := {"update_id": next(self._ids)} | update)
            self._news.notify_all()
        return update

    def write(self, chat, text=None, kind="private", **more):
        return self.push({"message": {"message_id": 1, "chat": {"id": chat, "type": kind}, "text": text, **more}})

    def press(self, message, label):
        (data,) = [
            b["callback_data"] for row in message["reply_markup"]["inline_keyboard"] for b in row if b["text"] == label
        ]
        pressed = {"message_id": 1, "chat": {"id": message["chat_id"], "type": "private"}}
        return self.push({"callback_query": {"id": "1", "data": data, "message": pressed}})

    def to(self, chat):
        return [message for message in self.sent if message["chat_id"] == chat]

    def _respond(self, path, _headers, body):
        if path.startswith(f"/file/bot{self.TOKEN}/"):
            return 200, {}, self.files[path.rpartition("/")[2]]
        method, given = path.removeprefix(f"/bot{self.TOKEN}/"), json.loads(body)
        answer = {"ok": True, "result": True}
        if self.refusals.get(method):
            answer = {"ok": False} | self.refusals[method].pop(0)
        elif method == "getUpdates":
            with self._news:
                self.updates[:] = [each for each in self.updates if each["update_id"] >= given.get("offset", 0)]
                self._news.wait_for(lambda: self.updates, 1)
                answer["result"] = list(self.updates)
        elif method == "sendMessage":
            assert 0 < len(given["text"].encode("utf-16-le")) <= 2 * 4096
            self.sent.append(given)
        elif method == "sendMessageDraft":
            assert given["draft_id"] != 0
            self.drafts.append(given)
        elif method == "getFile":
            answer["result"] = {"file_path": given["file_id"]}
        return answer.get("error_code", 200), {"Content-Type": "application/json"}, json.dumps(answer).encode()
