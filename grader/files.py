"""Writing files so that a kill or a full disk leaves the old version, never half of the new one."""

import hashlib
import os
import secrets
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, data: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            os.fchmod(file.fileno(), mode)
            file.write(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def write_tree(folder: Path, files: dict[str, bytes], mode: int | None = None) -> None:
    """Write `files`, keyed by relative path, into a folder that nobody else is using yet."""
    for parent in {folder, *((folder / name).parent for name in files if "/" in name)}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        with (folder / name).open("wb") as file:
            file.write(data)
            if mode is not None:
                os.fchmod(file.fileno(), mode)


def digest(parts: Iterable[str | bytes]) -> str:
    """A fingerprint of a sequence of texts."""
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        total.update(len(data).to_bytes(8) + data)
    return total.hexdigest()[:32]
