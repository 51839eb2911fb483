"""A trial of the survey, and programs that take it as a browser would. They are not people."""

import http.client
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from http.cookies import SimpleCookie
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

BACKGROUND = {"gender": "other", "age": 30, "tongue": "en", "children": 0, "consent": "yes"}


class Server:
    def __init__(self, *words: object, env: Mapping[str, str] | None = None) -> None:
        command = [sys.executable, "-m", "pynnet", "survey", "serve", "--trial", *map(str, words)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env)
        assert self.process.stdout
        self.link = next(line for line in self.process.stdout if "http" in line).split()[-1]
        self.port = urlsplit(self.link).port or 80

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class Listener:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        self.cookies = SimpleCookie()
        self.hidden: dict[str, str] = {}  # the fields of the last page
        self.seconds: list[float] = []

    def ask(self, path: str, form: Mapping[str, object] | None = None, **headers: str) -> Reply:
        headers["Cookie"] = "; ".join(f"{name}={each.value}" for name, each in self.cookies.items())
        body = None if form is None else urlencode({**self.hidden, **form}).encode()
        began = time.perf_counter()
        try:
            self.connection.request("GET" if form is None else "POST", path, body, headers)
            response = self.connection.getresponse()
            reply = Reply(response.status, dict(response.getheaders()), response.read())
        except (OSError, http.client.HTTPException):
            self.connection.close()
            raise
        self.seconds.append(time.perf_counter() - began)
        for cookie in response.headers.get_all("set-cookie", []):
            self.cookies.load(cookie)
        if b"<form" in reply.body and "html" in reply.headers["content-type"]:
            self.hidden = dict(
                re.findall(r'"hidden" name="(\w+)" value="(\w+)"', reply.body.decode())
            )
        return reply

    def start(self, **background: object) -> Reply:
        self.ask("/")
        self.ask("/start", BACKGROUND | background)
        return self.ask("/")
