"""Git worktrees: several checkouts of one repository, of which a server knows only the one it started in."""

from __future__ import annotations

from pathlib import Path


def other_worktrees(project: Path) -> list[Path]:
    """The same project in the repository's other checkouts, read from git's own files."""
    try:
        checkout = next(folder for folder in (project, *project.parents) if (folder / ".git").exists())
        git = checkout / ".git"
        if git.is_file():
            # A linked worktree points to its own folder in the repository, which points to the shared one.
            own = checkout / _text(git).removeprefix("gitdir: ")
            git = (own / _text(own / "commondir")).resolve()
        markers = ((link.parent / _text(link)).resolve() for link in git.glob("worktrees/*/gitdir"))
        checkouts = [marker.parent for marker in markers if marker.name == ".git" and marker.is_file()]
        if git.name == ".git":
            checkouts.append(git.parent)
        projects = (each / project.relative_to(checkout) for each in checkouts if each != checkout)
        return sorted(filter(Path.is_dir, projects))
    except (StopIteration, OSError, ValueError):
        return []


def _text(path: Path) -> str:
    return path.read_text("utf-8").strip()
