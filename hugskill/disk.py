"""Write a file whole or not at all."""

import os


def write_whole(path: str | os.PathLike[str], data: bytes, mode: int | None = None) -> None:
    """Write a file whole or not at all. One that is there keeps its permissions, and a link to it stays a link."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if mode is None and os.path.exists(target):
        mode = os.stat(target).st_mode & 0o777
    draft = f"{target}.{os.getpid()}.tmp"
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(draft, flags, 0o666 if mode is None else mode), "wb") as file:
            file.write(data)
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def sweep_drafts(path: str | os.PathLike[str]) -> None:
    """Remove what a killed writer of this file left beside it. The caller keeps other writers out."""
    folder, name = os.path.split(os.path.realpath(path))
    for other in os.listdir(folder) if os.path.isdir(folder) else ():
        if (
            other.endswith(".tmp")
            and other.removeprefix(f"{name}.").removesuffix(".tmp").isdecimal()
            and other.startswith(name)
        ):
            os.unlink(os.path.join(folder, other))
