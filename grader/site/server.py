"""Starts the site, and runs it until it is told to stop."""

import asyncio
import errno
import gc
import importlib
import ipaddress
import logging
import os
import secrets
import signal
import socket
import sys
from collections.abc import Coroutine, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from grader.common.errors import GraderError
from grader.common.files import write_atomically
from grader.site.app import make_app
from grader.site.base import FORM_BYTES
from grader.site.login import Login, TokenLogin
from grader.site.state import Site
from grader.site.upkeep import empty_inbox, enrol_group, keep_grading, repeat

LOOPBACK = "127.0.0.1"
PORT = 8800
BODY_SECONDS = 600
IDLE_SECONDS = 120

log = logging.getLogger(__name__)


def _choose_login() -> Login:
    if not (service := os.environ.get("JUPYTERHUB_SERVICE_NAME")):
        return TokenLogin()
    try:
        from grader.site.hub_login import HubLogin
    except ModuleNotFoundError as error:
        raise GraderError(f"{error}. To run as a Hub's service, install mlp-course[hub].") from None
    return HubLogin(service)


def _listen(login: Login, ip: str | None, port: int | None) -> list[socket.socket]:
    if not isinstance(login, TokenLogin):
        given = urlsplit(os.environ.get("JUPYTERHUB_SERVICE_URL", ""))
        ip = ip or given.hostname
        port = (given.port or PORT) if port is None else port
    elif ip and not _is_loopback(ip):
        raise GraderError(f"--ip {ip}: with no JupyterHub the site listens on loopback only.")
    try:
        return bind_sockets(PORT if port is None else port, ip or LOOPBACK, backlog=2048)
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return bind_sockets(0, ip or LOOPBACK)
        raise GraderError(f"Cannot listen on {ip or LOOPBACK}, port {port}: {error}") from None


def _is_loopback(ip: str) -> bool:
    try:
        return ipaddress.ip_address(ip).is_loopback
    except ValueError:
        return ip == "localhost"


def _cookie_secret(site: Site) -> bytes:
    """On a Hub it is kept on disk, so that a restart logs nobody out."""
    site.own_folder.parent.mkdir(0o700, exist_ok=True)  # which broken settings would leave undone
    site.own_folder.mkdir(exist_ok=True)
    path, secret = site.own_folder / "secret", secrets.token_bytes(32)
    if isinstance(site.login, TokenLogin):
        return secret
    if not path.is_file():
        write_atomically(path, secret, 0o600)
    return path.read_bytes()


def _address(login: Login, listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    if listening.family == socket.AF_INET6:
        host = f"[{host}]"
    query = f"?token={login.token}" if isinstance(login, TokenLogin) else ""
    return f"http://{host}:{port}{login.prefix}{query}"


def _background_work(
    site: Site, group: str | None, jobs: int | None
) -> Iterator[Coroutine[Any, Any, object]]:
    yield keep_grading(site, jobs)
    yield asyncio.to_thread(
        importlib.import_module, "grader.reports.feedback"
    )  # before a student waits for it
    yield repeat(site, 1, partial(empty_inbox, site), "Taking submissions from the inbox")
    yield repeat(site, 2, site.class_cache.current, "Reading the class's marks")
    if group:
        yield repeat(site, 60, partial(enrol_group, site, group), f"Enrolling the Hub's group {group}")


async def serve(
    folder: Path, *, ip: str | None, port: int | None, group: str | None, jobs: int | None
) -> None:
    sys.setswitchinterval(0.0005)  # or each system call waits 5 ms while a thread reads the whole class
    login = _choose_login()
    if group and isinstance(login, TokenLogin):
        raise GraderError("--group is for a site that runs as a JupyterHub service.")
    sockets = _listen(login, ip, port)
    site = Site(folder, login)
    if course := await site.course_if_loaded():
        course.refuse_root()
        if course.shared:
            os.umask(0o002)
    app = make_app(site, _cookie_secret(site))
    server = HTTPServer(
        app,
        xheaders=True,
        max_body_size=FORM_BYTES,
        body_timeout=BODY_SECONDS,
        idle_connection_timeout=IDLE_SECONDS,
    )
    server.add_sockets(sockets)
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    gc.freeze()  # so that collections, which stop every thread, pass over all that start-up has made
    print(f"The course site is at {_address(login, sockets[0])}", flush=True)
    async with asyncio.TaskGroup() as background:
        tasks = [background.create_task(work) for work in _background_work(site, group, jobs)]
        await stop.wait()
        server.stop()
        for task in tasks:
            task.cancel()
