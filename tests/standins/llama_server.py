"""A program that starts, guards its port and stops as llama-server does. It holds no model."""

import argparse
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        allowed = self.headers["authorization"] == f"Bearer {os.environ['LLAMA_API_KEY']}"
        self.send_response(200 if allowed or self.path == "/health" else 401)
        self.send_header("x-process", str(os.getpid()))
        self.end_headers()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for option in ("--model", "--host", "--port"):
        parser.add_argument(option, required=True)
    options = parser.parse_args()
    if not Path(options.model).read_bytes().startswith(b"GGUF"):
        sys.exit("failed to load model")
    HTTPServer((options.host, int(options.port)), Handler).serve_forever()
