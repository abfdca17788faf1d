"""Where a lesson holds: everywhere, on one platform, or on one machine."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hugskill.cases.case import Case
from hugskill.ontology.constraints import cel_text
from hugskill.runs import PLATFORMS


class Reach(NamedTuple):
    """The platform and the machine on which a lesson holds. An empty field sets no limit."""

    platform: str = ""
    machine: str = ""

    def covers(self, case: Case) -> bool:
        """Say whether a Run may have been within this reach."""
        run = case.run
        return self.platform in ("", run.platform or self.platform) and self.machine in (
            "",
            run.machine or self.machine,
        )

    def narrowed(self, spec: dict[str, Any]) -> dict[str, Any]:
        """Limit a guard, so that it is silent wherever a session is known to run elsewhere."""
        name, value = ("machine", self.machine) if self.machine else ("platform", self.platform)
        if not value:
            return spec
        here = f'{name} in ["", {cel_text(value)}]'
        return {**spec, "when": f"{here} && ({spec['when']})" if spec.get("when") else here}

    def worded(self, summary: str) -> str:
        """Put where a lesson holds in front of its first sentence."""
        if not self.platform:
            return summary
        system = PLATFORMS.get(self.platform, self.platform)
        place = f"On some {system} machines" if self.machine else f"On {system}"
        return f"{place}, {summary[0].lower()}{summary[1:]}"


def reaches_of(cases: Sequence[Case], is_of_the_system: bool) -> Iterator[Reach]:
    """Yield where a lesson from these Cases could hold, widest first.

    What the system's own programs lack says nothing of other platforms, even if no session there speaks against it.
    """
    platforms, machines = {case.run.platform for case in cases}, {case.run.machine for case in cases}
    platform = platforms.pop() if len(platforms) == 1 else None
    if not (platform and is_of_the_system):
        yield Reach()
    if platform:
        yield Reach(platform)
        if len(machines) == 1 and (machine := machines.pop()):
            yield Reach(platform, machine)
