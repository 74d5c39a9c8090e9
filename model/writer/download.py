"""Download one file from the Hugging Face hub, or from its mirror, into a file that only grows.

The hub's own functions would start again after a stop, or overwrite the file with whatever a
sign-in page answers. Messages name settings but never their values, which may hold a password.
"""

import os
import time
from http import HTTPStatus
from pathlib import Path
from typing import Any, BinaryIO

from huggingface_hub import constants, get_session
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from tqdm import tqdm

TRIES = 5  # in a row that bring nothing
PAUSE_SECONDS = 1.0
PROXY_SETTINGS = ("ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY")


class DownloadError(Exception):
    """The cause, and what to do about it."""


class _Interrupted(DownloadError):
    """Another try may get further."""


def _proxies() -> str:
    return " or ".join(
        k for k, value in os.environ.items() if value and k.upper() in PROXY_SETTINGS
    )


def _client() -> Any:
    if constants.HF_HUB_OFFLINE:
        raise DownloadError("HF_HUB_OFFLINE is set")
    try:
        return get_session()
    except (ImportError, ValueError):
        if not _proxies():
            raise
        raise DownloadError(
            f"the proxy in {_proxies()} cannot be used. Unset it, or name an http:// one; "
            "a socks5:// one needs `pip install socksio`"
        ) from None


def _check_status(status: int, sent_token: bool) -> None:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        advice = "It refused your token; renew or unset" if sent_token else "For a private one, set"
        raise DownloadError(f"the hub answered {status}. {advice} HF_TOKEN")
    if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or status >= 500:
        raise _Interrupted(f"the hub answered {status}")
    if status not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
        raise DownloadError(f"the hub answered {status}; check HF_ENDPOINT, if you have set it")


def _first_byte(reply: Any, asked_from: int, size: int) -> int:
    """Where in the file the reply starts, if it is the file at all. A server may ignore `Range`."""
    start = asked_from if reply.status_code == HTTPStatus.PARTIAL_CONTENT else 0
    headers, length = reply.headers, str(size - start)
    if (
        "html" in headers.get("Content-Type", "")
        or not headers.get("Content-Range", f"bytes {start}-").startswith(f"bytes {start}-")
        or ("Content-Encoding" not in headers and headers.get("Content-Length", length) != length)
    ):
        raise DownloadError(
            "the answer was not the file, and may be a sign-in page. Sign in to your network or "
            "proxy, or check HF_ENDPOINT"
        )
    return start


def _append(client: Any, url: str, file: BinaryIO, size: int, progress: "tqdm[Any]") -> None:
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if file.tell():
        headers["Range"] = f"bytes={file.tell()}-"
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    try:
        with client.stream("GET", url, headers=headers, timeout=timeout) as reply:
            _check_status(reply.status_code, "authorization" in headers)
            position = _first_byte(reply, file.tell(), size)
            for chunk in reply.iter_bytes():
                progress.update(file.write(chunk[file.tell() - position : size - position]))
                position += len(chunk)
                if position >= size:
                    return
    except (DownloadError, OSError):  # the client wraps its own, so an OSError is the disk's
        raise
    except Exception as error:  # the client's classes are the hub's choice, so none is named
        # Only a failure to connect is quoted: another may repeat a header, and so the token.
        kind = type(error).__name__
        cause = f"{kind}: {error}" if kind == "ConnectError" else kind
        through = f" through the proxy in {_proxies()}" if _proxies() else ""
        raise _Interrupted(f"the connection{through} failed ({cause})") from None
    raise _Interrupted("the answer ended early")


def download(url: str, partial: Path, size: int) -> None:
    """Extend `partial` to `size` bytes. The caller checks what they are."""
    client, failures = _client(), 0
    try:
        with (
            partial.open("ab") as file,
            tqdm(
                desc=partial.stem,
                initial=file.tell(),
                total=size,
                unit="B",
                unit_scale=True,
                disable=None,  # shown only on a terminal
            ) as progress,
        ):
            while (before := file.tell()) < size:
                try:
                    _append(client, url, file, size, progress)
                except _Interrupted:
                    failures = 0 if file.tell() > before else failures + 1
                    if failures == TRIES:
                        raise
                    time.sleep(PAUSE_SECONDS)
    except OSError as error:
        raise DownloadError(
            f"cannot write in {partial.parent} ({error.strerror}). Make room, or set BOT_MODELS "
            "to another folder"
        ) from None
