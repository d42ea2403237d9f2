"""The learner's side of a lab: checks, hints, solutions and progress."""

import sys
import textwrap
from collections import Counter
from typing import Any

from teachkit.classroom import content
from teachkit.classroom.display import say
from teachkit.classroom.exercises import Exercise, Function, Status, Verdict, Written
from teachkit.classroom.failures import failed_cells
from teachkit.classroom.solutions import titles_of, worked_answer

OPENINGS = {
    Status.NOT_ATTEMPTED: "○ **Not attempted.**",
    Status.RIGHT: "✓ **Right.**",
    Status.MISTAKE: "✗ **Not yet.**",
    Status.WRONG: "✗ **Not yet.**",
    Status.FAILED: "✗ **The cell failed.**",
    Status.WRITTEN: "✎ **Yours to judge.**",
}
NOT_RUN = "○ cell not run"


def _verbatim(text: str) -> str:
    """A Markdown code block that nothing in `text` can close."""
    fence = "`" * (3 + text.count("`"))
    return f"{fence}text\n{text}\n{fence}"


class Lab:
    """Feedback on the answers in the notebook that creates it, whatever that file is called.

    `edition` says which exercises the notebook has, since later editions add some.
    """

    def __init__(self, name: str, edition: int = 1) -> None:
        self.name, self.edition = name, edition
        self._watch(content.exercises_of(name))

    def _watch(self, exercises: dict[str, Exercise]) -> None:
        from IPython import get_ipython

        self._exercises = exercises
        self._namespace = sys._getframe(2).f_globals  # of whoever called __init__
        self._failed = failed_cells(get_ipython())
        self._hints_seen: Counter[str] = Counter()
        self._last_checks: dict[str, Status] = {}

    def __repr__(self) -> str:
        return f"Lab({self.name!r})"

    def _exercise(self, name: str) -> Exercise:
        if not isinstance(name, str) or name not in self._exercises:
            known = ", ".join(map(repr, self._exercises))
            raise ValueError(f"Name an exercise of this lab, in quotes: {known}.")
        return self._exercises[name]

    def _verdict(self, name: str) -> Verdict:
        return self._exercise(name).check(self._namespace, self._failed)

    def data(self, seed: int) -> Any:
        """Simulated data whose recipe would give the answers away."""
        return content.checks_of(self.name)["data"](seed)

    def check(self, name: str) -> None:
        """Say whether the answer called `name` is right and, if it is not, what went wrong."""
        exercise, verdict = self._exercise(name), self._verdict(name)
        self._last_checks[name] = verdict.status
        if isinstance(exercise, Written) and verdict.status is Status.NOT_ATTEMPTED:
            say(
                f"{OPENINGS[Status.WRITTEN]} A check cannot mark a written answer. Write yours "
                "first, and then open the list below.\n\n<details><summary>Compare your answer"
                f"</summary>\n\n{exercise.good_answer()}\n\n</details>"
            )
            return
        parts, quoted = [f"{OPENINGS[verdict.status]} {verdict.message}".strip()], verdict.quoted
        if verdict.status is Status.WRITTEN:
            paragraphs = (
                textwrap.fill(" ".join(part.split()), 84) for part in quoted.split("\n\n")
            )
            parts.insert(0, _verbatim("\n\n".join(paragraphs)))
        elif quoted:
            parts.append(_verbatim(quoted))
        if verdict.status in (Status.NOT_ATTEMPTED, Status.WRONG) and exercise.hints:
            parts.append(f'For a hint, run `lab.hint("{name}")`.')
        say(textwrap.indent("\n\n".join(parts), "> ", lambda line: True))

    def passed(self, name: str) -> bool:
        """Whether the answer is right, so that a later cell can safely use it."""
        return self._verdict(name).status is Status.RIGHT

    def hint(self, name: str) -> None:
        """Show one more hint each time it is called."""
        hints = self._exercise(name).hints
        self._hints_seen[name] += 1
        shown = hints[: self._hints_seen[name]]
        lines = [
            f"**Hint {number} of {len(hints)}.** {hint}" for number, hint in enumerate(shown, 1)
        ]
        more = len(shown) < len(hints)
        lines.append(
            "Run this again for the next."
            if more
            else f'`lab.solution("{name}")` shows the answer.'
        )
        say("\n\n".join(lines))

    def solution(self, name: str) -> None:
        """Show the worked answer, with its explanation."""
        say(worked_answer(self.name, self._exercise(name)))

    def _so_far(self, name: str) -> str:
        exercise = self._exercises[name]
        if isinstance(exercise, Written):
            return "✎ yours to judge"
        if name not in self._namespace and name not in self._failed:
            return NOT_RUN
        status = self._verdict(name).status
        # As in grading, `idi = idi(y, old, new)` does not undo a check that has passed.
        reused = isinstance(exercise, Function) and not callable(self._namespace.get(name))
        if reused and status is Status.WRONG:
            status = self._last_checks.get(name, status)
        return f"{OPENINGS[status][0]} {status}"

    def progress(self) -> None:
        """Check everything again, and sum up."""
        states = {
            name: self._so_far(name) for name in content.exercises_of(self.name, self.edition)
        }
        count, marked = Counter(states.values()), content.marked_names(self.name, self.edition)
        heading = f"**{count['✓ right']} of {len(marked)} right.**"
        if count[NOT_RUN]:
            heading = (
                "**Some cells have not been run**, so there is no total yet. Python forgets "
                "everything when it restarts, but your answers are still in their cells. "
                "Choose **Run › Run All Cells**."
            )
        titles = titles_of(self.name)
        rows = [f"| {titles[name]} | `{name}` | {state} |" for name, state in states.items()]
        say("\n".join([heading, "", "| Exercise | Name | So far |", "| :-- | :-- | :-- |", *rows]))
