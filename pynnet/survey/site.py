"""The survey's pages. They need no script, and one address shows whatever is due."""

import hashlib
import secrets
import sqlite3
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from urllib.parse import parse_qsl

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from pyfeat.progress import log
from pynnet.survey import forms, scorecard
from pynnet.survey.door import HEADERS, INVITATION, Door
from pynnet.survey.forms import Form
from pynnet.survey.pool import Pool
from pynnet.survey.sounds import Sounds, sound_response
from pynnet.survey.store import Store
from pynnet.survey.texts import Texts, filled
from pynnet.survey.writer import Writer

type Handler = Callable[[Visit], Awaitable[Response]]

TOKEN, LANGUAGE = "listener", "language"
COOKIE_SECONDS = 30 * 24 * 3600
MAX_FORM_BYTES = 8192
MAX_LISTENERS = 10_000


@dataclass(frozen=True)
class Visit:
    request: Request
    key: str  # a digest of the browser's token: the database cannot be used to pose as anyone
    language: str
    listener: sqlite3.Row | None
    deals: list[sqlite3.Row]
    form: Form

    @property
    def due(self) -> sqlite3.Row | None:
        return next((deal for deal in self.deals if not deal["is_answered"]), None)


@dataclass(frozen=True)
class Site:
    pool: Pool
    sounds: Sounds
    store: Store  # for reading
    writer: Writer
    door: Door
    languages: Mapping[str, Texts]
    count: int
    is_trial: bool

    def application(self) -> Starlette:
        routes = [
            ("/", "GET", self._show),
            ("/audio/{position:int}", "GET", self._play),
            ("/start", "POST", self._start),
            ("/answer", "POST", self._answer),
            ("/leave", "POST", self._leave),
        ]
        return Starlette(
            routes=[
                Route(path, partial(self._serve, to), methods=[verb]) for path, verb, to in routes
            ]
        )

    async def _serve(self, handler: Handler, request: Request) -> Response:
        # Over HTTP a browser would refuse to replace cookies that it got over HTTPS.
        prefix = "__Secure-" * (is_secure := request.url.scheme == "https")
        held = {name: request.cookies.get(prefix + name) for name in (TOKEN, LANGUAGE, INVITATION)}
        token = held[TOKEN] or secrets.token_urlsafe(24)
        key = hashlib.sha256(token.encode(errors="replace")).hexdigest()
        listener, language = self.store.listener(key), self._language(request, held[LANGUAGE])
        dealt = self.store.deals(listener["id"]) if listener else []
        deals = [deal for deal in dealt if deal["is_answered"] or self._may_hear(deal["utt"])]
        visit = Visit(request, key, language, listener, deals, await _form(request))
        cookies = {TOKEN: token, LANGUAGE: language}
        if self.door.is_invited(request.query_params.get(INVITATION)):
            cookies[INVITATION], response = self.door.secret, _home()
        elif not (
            listener or self.door.is_local(request) or self.door.is_invited(held[INVITATION])
        ):
            cookies, response = {}, self._notice(visit, "not_invited", HTTPStatus.FORBIDDEN)
        elif request.method == "POST" and visit.form.values.get("check") != key[:16]:
            # From another site, from an earlier listener's page, or from a browser without cookies.
            cookies, response = {}, self._notice(visit, "stale", HTTPStatus.CONFLICT)
        else:
            try:
                response = await handler(visit)
            except (sqlite3.Error, OSError) as error:
                log.error("error: a listener could not be served: %s", error)
                response = self._notice(visit, "trouble", HTTPStatus.SERVICE_UNAVAILABLE)
            if handler == self._leave:
                cookies[TOKEN] = secrets.token_urlsafe(24)
        for name, value in (
            (name, value) for name, value in cookies.items() if held[name] != value
        ):
            response.set_cookie(
                prefix + name, value, COOKIE_SECONDS, secure=is_secure, httponly=True
            )
        response.headers.update(HEADERS)
        return response

    def _may_hear(self, utt: str) -> bool:
        return utt in self.pool.clips and utt not in self.sounds.unreadable

    def _language(self, request: Request, earlier: str | None) -> str:
        preferred = request.headers.get("accept-language", "").lower().split(",")
        wishes = [request.query_params.get(LANGUAGE), earlier]
        wishes += [wish.partition(";")[0].strip().partition("-")[0] for wish in preferred]
        return next(wish for wish in [*wishes, *self.languages] if wish and wish in self.languages)

    async def _show(self, visit: Visit) -> Response:
        if not visit.listener:
            return self._page(visit, "welcome")
        if due := visit.due:
            if not await self.sounds.get(due["utt"]):  # nobody must guess for what cannot be heard
                return _home()
            number = visit.deals.index(due) + 1
            return self._page(visit, "clip", position=due["position"], number=number)
        return self._page(
            visit, "scores", scores=scorecard.scores(visit.deals, self.pool.whole_years)
        )

    async def _start(self, visit: Visit) -> Response:
        background = visit.form.background(
            visit.language, {k: v["name"] for k, v in self.languages.items()}
        )
        if visit.listener:
            return _home()
        if visit.form.wrong:
            return await self._show(visit)
        if self.store.count_listeners() >= MAX_LISTENERS:
            return self._notice(visit, "full", HTTPStatus.SERVICE_UNAVAILABLE)
        clips = self.pool.by_speaker
        await self.writer.write(lambda store: store.enrol(visit.key, background, clips, self.count))
        return _home()

    async def _answer(self, visit: Visit) -> Response:
        form, ages, due = visit.form, self.pool.ages, visit.due
        if not due or form.values.get("position") != str(due["position"]):
            return _home()  # it was answered before
        gender = form.choice("gender", forms.GENDERS) if due["gender"] else None
        age = form.number("age", ages) if ages and due["age"] else None
        if form.wrong:
            return await self._show(visit)
        await self.writer.write(lambda store: store.answer(due, gender, age, ages))
        return _home()

    async def _leave(self, visit: Visit) -> Response:
        """The browser is then given another token."""
        return _home()

    async def _play(self, visit: Visit) -> Response:
        position = visit.request.path_params["position"]
        reached = (deal for deal in visit.deals if deal["is_answered"] or deal is visit.due)
        utt = next((deal["utt"] for deal in reached if deal["position"] == position), "")
        if not self._may_hear(utt) or not (wav := await self.sounds.get(utt)):
            return Response(status_code=HTTPStatus.NOT_FOUND)
        return sound_response(wav, visit.request.headers.get("range", ""))

    def _notice(self, visit: Visit, key: str, status: HTTPStatus) -> Response:
        response = self._page(visit, "notice", notice=key)
        response.status_code = status
        return response

    def _page(self, visit: Visit, name: str, **values: object) -> Response:
        html = _PAGES.get_template(f"{name}.html").render(
            site=self,
            visit=visit,
            form=visit.form,
            say=partial(filled, self.languages[visit.language]),
            **values,
        )
        return HTMLResponse(html, HTTPStatus.UNPROCESSABLE_ENTITY if visit.form.wrong else 200)


_PAGES = Environment(
    loader=PackageLoader("pynnet.survey", "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_PAGES.globals.update(forms=forms, scorecard=scorecard)


def _home() -> Response:
    return RedirectResponse("./", HTTPStatus.SEE_OTHER)  # relative, for a proxy's sub-path


async def _form(request: Request) -> Form:
    """Empty if it is too long to be one of ours."""
    body = b""
    try:
        async for part in request.stream():
            if len(body := body + part) > MAX_FORM_BYTES:
                return Form({})
    except ClientDisconnect:
        return Form({})
    return Form(dict(parse_qsl(body.decode(errors="replace"))))
