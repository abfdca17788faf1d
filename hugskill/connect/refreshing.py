"""Bring every connected project level with its hub, after the base branch has moved."""

from hugskill.errors import HugskillError
from hugskill.export.connected_projects import connections, export_to
from hugskill.git.store import Store


def follow(store: Store, shared_too: bool = True) -> list[str]:
    """Export the Skills again to each connected project, after a merge or a rollback.

    What goes wrong in one project is returned as a warning, since the change itself is made. Without
    `shared_too`, only copies that git ignores are touched.
    """
    from hugskill.hook.compiling import compile_hub

    warnings: list[str] = []
    for at, connection in enumerate(connections(store)):
        try:
            if not at:
                compile_hub(str(store.repo.root))
            warnings += [line for done in export_to(store, connection, shared_too) for line in done.warnings]
        except (HugskillError, OSError) as error:
            warnings.append(f"The Skills in {connection['root']} are out of date: {error}")
    return warnings
