"""The kinds of exercise, and how each judges an answer.

`attempt` runs where the learner's code lives and returns plain data. `judge` needs only that
data, so a grader can do it out of the submission's reach.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from teachkit.classroom import diagnosis
from teachkit.classroom.answers import BLANK, agrees, fed_series, numbers_in, plain, results_of
from teachkit.classroom.failures import advice_for, describe_error
from teachkit.estimate import Estimate


class Status(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    RIGHT = "right"
    MISTAKE = "known mistake"
    WRONG = "wrong"
    FAILED = "cell failed"
    WRITTEN = "written"  # free text is never marked automatically


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str = ""  # Markdown from the course
    quoted: str = ""  # plain text from the learner: their error, result or written answer


Attempt = dict[str, Any]  # has "value", "error" or "cell_error", or is empty if nothing is defined


@dataclass
class Exercise(ABC):
    """`name` is the variable or function that holds the learner's answer.

    `edition` is the first edition of the lab to have it. Older notebooks are not marked on it.
    """

    name: str
    _: KW_ONLY
    hints: Sequence[str] = ()
    edition: int = 1

    def attempt(self, namespace: dict[str, Any], failed: Mapping[str, str] = {}) -> Attempt:
        """`failed` has the error for each name whose cell did not run."""
        if self.name in failed:
            return {"cell_error": failed[self.name]}
        if self.name not in namespace:
            return {}
        try:
            return self._collect(namespace)
        except (Exception, SystemExit) as error:
            return {"error": describe_error(error, namespace)}

    def _collect(self, namespace: dict[str, Any]) -> Attempt:
        return {"value": plain(namespace[self.name])}

    def judge(self, attempt: Attempt) -> Verdict:
        if "cell_error" in attempt:
            error = str(attempt["cell_error"])
            message = f"Correct the cell that sets `{self.name}`, and run it again."
            return Verdict(Status.FAILED, f"{message} {self._advice(error)}".strip(), error)
        if "error" in attempt:
            error = str(attempt["error"])
            message = f"Your code stopped with an error. {self._advice(error)}".strip()
            return Verdict(Status.WRONG, message, error)
        if "value" not in attempt:
            return Verdict(Status.NOT_ATTEMPTED, f"Run the cell that defines `{self.name}`.")
        value = attempt["value"]
        if value is None or (isinstance(value, str) and not value.strip(". \n")):
            return Verdict(Status.NOT_ATTEMPTED, self._how_to_answer())
        return self._judge(attempt)

    def _how_to_answer(self) -> str:
        return "Replace the `...` and run both cells again."

    def _advice(self, error: str) -> str:
        return advice_for(error)

    @abstractmethod
    def _judge(self, attempt: Attempt) -> Verdict: ...

    def check(self, namespace: dict[str, Any], failed: Mapping[str, str] = {}) -> Verdict:
        return self.judge(self.attempt(namespace, failed))


@dataclass(kw_only=True)
class Calculation(Exercise):
    """`right` computes the answer, and `mistakes` maps each message to the code that earns it."""

    right: Callable[..., Any]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    tolerance: float = 1e-6

    @abstractmethod
    def _results(self, function: Callable[..., Any]) -> list[Any]: ...

    @cached_property
    def _wanted(self) -> list[Any]:
        return self._results(self.right)

    @cached_property
    def _mistaken(self) -> dict[str, list[Any]]:
        return {message: self._results(wrong) for message, wrong in self.mistakes.items()}

    def _recognise(self, results: list[Any]) -> Verdict | None:
        """The verdict on a right answer or a known mistake."""
        if agrees(results, self._wanted, self.tolerance):
            return Verdict(Status.RIGHT)
        for message, mistaken in self._mistaken.items():
            if agrees(results, mistaken, self.tolerance):
                return Verdict(Status.MISTAKE, message)
        if agrees(results, self._wanted, self.tolerance, scale=100):
            return Verdict(Status.MISTAKE, diagnosis.PERCENT)
        return None


@dataclass(kw_only=True)
class Function(Calculation):
    """The learner writes a function, which is tried on the unseen arguments in `cases()`.

    `examples` are arguments by name, small enough to work on paper, with lists for arrays. They do
    not decide the verdict. A wrong answer is shown the first on which it goes wrong.
    `no_interval` is the message for returning an `Estimate` where its interval would mislead.
    """

    cases: Callable[[], list[tuple[Any, ...]]]
    examples: Sequence[Mapping[str, Any]] = ()
    no_interval: str = ""

    @cached_property
    def _cases(self) -> list[tuple[Any, ...]]:
        return self.cases()

    @cached_property
    def _examples(self) -> list[tuple[Any, ...]]:
        return [
            tuple(np.array(x) if isinstance(x, list) else x for x in example.values())
            for example in self.examples
        ]

    def _results(self, function: Callable[..., Any]) -> list[Any]:
        return [plain(result) for result in results_of(function, self._cases)]

    def _on_examples(self, function: Callable[..., Any], *, masks: bool = False) -> list[Any]:
        """None where it fails, as a method may that needs more people."""
        results: list[Any] = [None] * len(self._examples)
        for number, example in enumerate(self._examples):
            arguments = tuple(map(diagnosis.as_mask, example)) if masks else example
            with suppress(Exception):
                results[number] = plain(results_of(function, [arguments])[0])
        return results

    def _collect(self, namespace: dict[str, Any]) -> Attempt:
        answer = namespace[self.name]
        if not callable(answer):
            return {"value": BLANK if answer is ... else "not a function"}
        try:
            results = results_of(answer, self._cases)
        except Exception:
            results = []
            with suppress(Exception):  # a function written for pandas columns is right too
                results = results_of(fed_series(answer), self._cases)
            # Where numpy refuses arrays of unequal length, pandas gives nan. The error says more.
            if not results or np.isnan(numbers_in(plain(results))).any():
                raise
            answer = namespace[self.name] = fed_series(answer)  # later cells will pass it arrays
        if all(result is ... for result in results):
            return {"value": BLANK}
        members = results[0] if isinstance(results[0], tuple | list) else [results[0]]
        return {
            "value": [plain(result) for result in results],
            "has_interval": any(isinstance(each, Estimate) for each in members),
            "unused": diagnosis.unused_arguments(answer),
            "examples": self._on_examples(answer),
            "examples_with_masks": self._on_examples(answer, masks=True),
        }

    def _judge(self, attempt: Attempt) -> Verdict:
        results = attempt["value"]
        if not isinstance(results, list) or not results:
            return Verdict(
                Status.WRONG,
                f"`{self.name}` should be a function. Keep its `def` line, and run that cell "
                f"again. If another cell says `{self.name} = ...`, use a different name there.",
            )
        if all(result is None for result in results):
            return Verdict(Status.WRONG, "Your function returns nothing. End it with `return`.")
        verdict = self._recognise(results)
        if verdict == Verdict(Status.RIGHT) and self.no_interval and attempt["has_interval"]:
            return Verdict(Status.MISTAKE, self.no_interval)
        return verdict or self._diagnose(attempt)

    def _diagnose(self, attempt: Attempt) -> Verdict:
        findings = self._faults_in_the_code(attempt)
        findings.append(diagnosis.pattern_in(attempt["value"], self._wanted, self.tolerance))
        message = " ".join(filter(None, findings)) or "That is not the right value."
        wanted_small = self._on_examples(self.right)
        for example, got, wanted in zip(
            self.examples, attempt["examples"], wanted_small, strict=True
        ):
            if got is not None and not agrees(got, wanted, self.tolerance):
                message += " Work through this small example by hand, and compare each step."
                return Verdict(Status.WRONG, message, diagnosis.side_by_side(example, got, wanted))
        # No small example tells the two apart, so show a large case that does.
        case, got, wanted = next(
            each
            for each in zip(self._cases, attempt["value"], self._wanted, strict=True)
            if not agrees(each[1], each[2], self.tolerance)
        )
        arguments = dict(zip(self._argument_names, case, strict=False))
        message += " It goes wrong on these data, of which long arrays are cut short."
        return Verdict(Status.WRONG, message, diagnosis.side_by_side(arguments, got, wanted))

    @property
    def _argument_names(self) -> list[str]:
        return list(self.examples[0]) if self.examples else []

    def _faults_in_the_code(self, attempt: Attempt) -> list[str]:
        findings = []
        unused = [f"`{x}`" for i, x in enumerate(self._argument_names) if i in attempt["unused"]]
        if unused:
            findings.append(
                f"Your function never uses {' or '.join(unused)}. Compute the result from the "
                "arguments, not from a typed number or the notebook's own variables."
            )
        pairs = zip(attempt["examples"], attempt["examples_with_masks"], strict=True)
        if any(None not in pair and not agrees(*pair, self.tolerance) for pair in pairs):
            findings.append(diagnosis.MASK)
        return findings


@dataclass(kw_only=True)
class Number(Calculation):
    """The learner gives a number, or several. `right` and the mistakes take no arguments.

    `example` is the same sum with smaller numbers, and its result, for a wrong answer to test on.
    """

    tolerance: float = 0.0006  # admits rounding to three decimals
    example: str = ""

    def _results(self, function: Callable[..., Any]) -> list[Any]:
        return [plain(result) for result in results_of(function, [()])]

    def _judge(self, attempt: Attempt) -> Verdict:
        got, wanted = attempt["value"], self._wanted[0]
        if verdict := self._recognise([got]):
            return verdict
        message = diagnosis.pattern_in([got], [wanted], self.tolerance)
        if not message and isinstance(got, float):
            message = f"That is too {'high' if got > wanted else 'low'}."
        return Verdict(Status.WRONG, f"{message or 'No value is right.'} {self.example}".strip())


@dataclass(kw_only=True)
class Choice(Exercise):
    """`options` explains each letter. `right` holds the right letter, or all the right ones."""

    right: str
    options: Mapping[str, str]

    def explanation(self) -> str:
        return "\n".join(
            f"- **({letter}) {'Yes' if letter in self.right else 'No'}.** {why}"
            for letter, why in self.options.items()
        )

    def _how_to_answer(self) -> str:
        letters = ", ".join(self.options)
        return f'Choose from {letters}. Type your choice between quotes: `{self.name} = "a"`.'

    def _advice(self, error: str) -> str:
        return self._how_to_answer()

    def _judge(self, attempt: Attempt) -> Verdict:
        value = attempt["value"]
        text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        chosen = set(re.sub(r"\band\b|[\s,;().]", "", text.lower()))
        if not chosen or not chosen <= set(self.options):
            return Verdict(Status.WRONG, self._how_to_answer())
        if chosen == set(self.right):
            return Verdict(Status.RIGHT, f"\n\n{self.explanation()}")
        if self.name.startswith("quiz") and len(self.right) == 1 < len(chosen):
            return Verdict(Status.WRONG, "Choose one option.")
        if wrong := sorted(chosen - set(self.right)):
            return Verdict(Status.MISTAKE, f"({wrong[0]}) {self.options[wrong[0]]}")
        return Verdict(Status.WRONG, "What you chose is right, but something else is right too.")


@dataclass(kw_only=True)
class Written(Exercise):
    """The learner writes a few sentences, and compares them with the `rubric`.

    They write in a Markdown cell, which the kernel cannot see, or assign the text to `name`.
    """

    rubric: Sequence[str]

    def good_answer(self) -> str:
        return "A good answer:\n\n" + "\n".join(f"- {point}" for point in self.rubric)

    def _advice(self, error: str) -> str:
        return "You can also write your answer in a Markdown cell, where quotes do not matter."

    def _judge(self, attempt: Attempt) -> Verdict:
        if not isinstance(attempt["value"], str):
            return Verdict(Status.WRONG, "Write your answer as text.")
        # Python reads the start of \alpha, \beta, \frac, \rho or \times as a control character.
        as_typed = str.maketrans({"\a": r"\a", "\b": r"\b", "\f": r"\f", "\r": r"\r", "\v": r"\v"})
        text = re.sub(r"\t(?=[a-z])", r"\\t", attempt["value"].strip().translate(as_typed))
        return Verdict(Status.WRITTEN, self.good_answer(), text)
