"""`voxage survey serve`."""

import fcntl
import socket
import ssl
import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path

import uvicorn

from pyfeat.errors import UserError, WrongCall
from pynnet.recipe.work import Work
from pynnet.survey.door import INVITATION, Door, is_loopback
from pynnet.survey.pool import read_pool
from pynnet.survey.site import Site
from pynnet.survey.sounds import Sounds
from pynnet.survey.store import Store, store_file, survey_folder
from pynnet.survey.texts import read_languages
from pynnet.survey.writer import Writer

SWITCH_SECONDS = 0.0001  # decoding a clip gives up the GIL many times, and waits this long each


def serve(work: Work, options: Namespace) -> None:
    pool, folder = read_pool(work, options.clips, options.ages), survey_folder(work.root)
    if (speakers := len(pool.by_speaker)) < options.count:
        remedy = f"allow more, or give --count {speakers}" if speakers else "allow others"
        raise WrongCall(f"the clips are of {speakers} test speakers, not {options.count}; {remedy}")
    if options.certificate or options.key:
        _require_certificate(options.certificate or "", options.key)
    languages, path = (
        read_languages(folder / "languages", options.languages),
        store_file(work.root, options.trial),
    )
    with ExitStack() as stack:
        store, written = (stack.enter_context(closing(Store(path))) for _ in range(2))
        _lock(stack, path)
        listening = stack.enter_context(_listen(options.host, options.port))
        sounds = Sounds(pool.clips, work.settings.frontend)
        door = Door(
            store.invitation(options.new_link), is_loopback(options.host) and not options.invite
        )
        site = Site(
            pool, sounds, store, Writer(written), door, languages, options.count, options.trial
        )
        config = uvicorn.Config(
            site.application(),
            access_log=False,  # it would hold addresses and the invitation
            log_level="error",
            server_header=False,
            lifespan="off",
            timeout_graceful_shutdown=3,
            ssl_certfile=options.certificate,
            ssl_keyfile=options.key,
        )
        config.load()
        print(f"{len(pool.facts)} clips of {speakers} speakers. Answers go to {path}")
        print(f"Listeners open {_link(options, listening.getsockname()[1], door)}", flush=True)
        sys.setswitchinterval(SWITCH_SECONDS)
        uvicorn.Server(config).run([listening])


def _require_certificate(certificate: str, key: str | None) -> None:
    try:
        ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(certificate, key)
    except OSError as error:
        raise WrongCall(
            f"--certificate {certificate} and --key {key} cannot be used: {error}"
        ) from None


def _lock(stack: ExitStack, path: Path) -> None:
    try:
        file = stack.enter_context(path.with_suffix(".lock").open("w"))
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"another server is using {path}; stop it first") from None


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"cannot listen on {host}, port {port} ({error.strerror}); see --port"
        ) from None
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def _link(options: Namespace, port: int, door: Door) -> str:
    host = socket.gethostname() if options.host in ("0.0.0.0", "::") else options.host
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    query = "" if door.is_open_here else f"?{INVITATION}={door.secret}"
    return f"http{'s' * bool(options.certificate)}://{address}/{query}"
