"""Where an event belongs: its hub, its project and its session."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from hugskill.connections import connection_around, git_dir_of, hub_around, text_at, upwards
from hugskill.errors import BadInput
from hugskill.hook.events import HookEvent
from hugskill.hook.rulebook import Rulebook, stamp
from hugskill.hook.session_log import Session
from hugskill.hosts.host import text_in
from hugskill.runs import relative_to
from hugskill.text import parsed

if TYPE_CHECKING:
    from hugskill.git.store import Store


class Scope:
    """The hub, project and session of one event. Each is looked up only when it is needed."""

    def __init__(self, event: HookEvent, hub: str | None) -> None:
        """Find the connection.

        The session's first folder comes first, so that an agent cannot `cd` away from its Rules.
        """
        self.event = event
        began = os.environ.get(event.host.project_variable) if event.host.project_variable else None
        folders = [folder for folder in (began, event.text("began_in"), event.text("cwd"), event.workdir) if folder]
        try:
            folders.append(os.getcwd())
        except FileNotFoundError:
            folders = folders or ["/"]
        self.cwd = folders[0]
        self.connection = next(filter(None, map(connection_around, folders)), None)
        connected = self.connection and self.connection["hub"]
        self.hub: str = hub or connected or os.environ.get("HUGSKILL_HUB") or hub_around(self.cwd) or ""

    @property
    def has_project_hook(self) -> bool:
        """Whether the host runs the hook for this event from the project's settings."""
        host = self.event.host
        # A host that says where the session began reads the settings of that folder alone.
        folder = self.cwd if host.project_variable else self.checkout
        return bool(host.hooks_file) and self._has_hook(f"{folder}/{host.hooks_file}")

    @property
    def has_user_hook(self) -> bool:
        """Whether the user's own settings have a hook that acts on this event."""
        path = self.event.host.user_hooks_file()
        return self.is_connected_to_host and path is not None and self._has_hook(path)

    @property
    def is_connected_to_host(self) -> bool:
        """Whether the project was connected to the host that has sent the event."""
        return self.connection is not None and self.event.host.name in self.connection["hosts"]

    def _has_hook(self, path: str) -> bool:
        """Say whether a settings file has a hook of hugskill's for this event, and its program can be found."""
        settings, ending = parsed(text_at(path)), f" hook {self.event.host.name}"
        hooks = settings.get("hooks") if isinstance(settings, dict) else None
        groups = hooks.get(self.event.name) if isinstance(hooks, dict) else None
        for group in (one for one in groups if isinstance(one, dict)) if isinstance(groups, list) else ():
            for handler in group.get("hooks") or [group] if group.get("matcher") in (None, "", "*", ".*") else ():
                line = text_in(handler, "command") or text_in(handler, "bash") or ""
                if "hugskill" in line and ending in line and (not line.startswith("hugskill ") or _is_on_path()):
                    return True
        return False

    @property
    def checkout(self) -> str:
        """The top folder of the checkout that the agent works in."""
        folders = filter(None, (self.event.text("cwd") or self.cwd, self.event.workdir))
        above = (one for folder in folders for one in upwards(folder))
        return next((one for one in above if os.path.exists(f"{one}/.git")), self.cwd)

    @property
    def folder(self) -> str:
        """The agent's working directory, relative to the root of its checkout."""
        return relative_to(self.checkout, self.event.text("cwd") or self.cwd)

    @cached_property
    def git_dir(self) -> str:
        """The hub's git directory."""
        hub = os.path.expanduser(self.hub)
        if not os.path.isdir(hub) or not (found := next(filter(None, map(git_dir_of, upwards(hub))), None)):
            raise BadInput(f"There is no hub at {self.hub}.", "Run `hugskill connect` again.")
        return found

    @cached_property
    def book(self) -> Rulebook:
        """The hub's compiled Rules. They are compiled again if the base branch may have moved."""
        book = Rulebook.stored(self.git_dir)
        if not book or book.fields["stamp"] != stamp(self.git_dir, book.fields["base"]):
            from hugskill.hook.compiling import compile_hub

            book = compile_hub(os.path.expanduser(self.hub))
        if book.fields["on_fault"] == "deny":
            from hugskill.hook.strict_hubs import note_policy

            # The Rules may have been compiled under another home folder, or another name of the hub's.
            note_policy(self.hub, "deny")
        return book

    @cached_property
    def session(self) -> Session:
        """The hook's log of this session."""
        return Session(f"{self.git_dir}/hugskill", self.event.session)

    @cached_property
    def store(self) -> "Store":
        """The hub, opened without running git."""
        from pathlib import Path

        from hugskill.git.repository import Repo
        from hugskill.git.store import Store

        store = Store(Repo(Path(self.hub).expanduser()))
        store.repo.git_dir, store.base_name = Path(self.git_dir), self.book.fields["base"]
        return store

    @cached_property
    def project(self) -> str:
        """The connected project's name, or else the one that the session's first folder gives."""
        if self.connection:
            return str(self.connection["project"])
        if known := text_at(f"{self.session.folder}/project"):
            return known
        from contextlib import suppress

        from hugskill.cases.projects import project_of

        project = project_of(self.cwd)
        with suppress(OSError), open(self.session.open("project", os.O_EXCL), "wb") as file:
            file.write(project.encode(errors="surrogateescape"))
        return project


def _is_on_path() -> bool:
    return any(
        os.access(f"{folder}/{name}", os.X_OK) for folder in os.get_exec_path() for name in ("hugskill", "hugskill.exe")
    )
