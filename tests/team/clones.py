"""Clones of one hub that meet through a plain bare remote."""

from pathlib import Path

from hugskill import Hub
from tests.support import git


def publish(folder):
    """Give a repository a new bare remote, and push its main."""
    git(".", "init", "-q", "--bare", "-b", "main", "team.git")
    git(folder, "remote", "add", "origin", Path("team.git").absolute())
    git(folder, "push", "-qu", "origin", "main")


def clone(name, *options):
    git(".", "clone", "-q", *options, "team.git", name)
    git(name, "config", "user.name", name)
    git(name, "config", "user.email", f"{name}@example.com")
    return Hub(name)


def skills_at(folder, commit="main"):
    return git(folder, "ls-tree", "--name-only", commit, "library/skills/").replace("library/skills/", "").split()


def skills_in_force(hub):
    return skills_at(hub, Hub(hub.path)._store.in_force().commit)
