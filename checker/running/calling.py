"""Finds a student's function, and runs it so that whatever goes wrong becomes a Failure."""

import inspect
from collections.abc import Callable
from contextlib import suppress

from checker.cases import Rule, WrongResult
from checker.messages import Failure
from checker.running.failures import clip
from checker.running.loading import Submission
from reference_envs.env import IllegalAction


class Caller:
    def __init__(self, submission: Submission, signatures: dict[str, list[str]]) -> None:
        self.submission = submission
        self._signatures = signatures
        self.rejected: object = None  # what the latest job offered in place of an action
        self.interrupted = False

    def find(self, function: str) -> Rule | Failure:
        rule: Rule | None = getattr(self.submission.module, function, None)
        params = self._signatures[function]
        wanted = f"def {function}({', '.join(params)})"
        if not callable(rule):
            message = f"{function} is missing from {self.submission.path.name}. Add `{wanted}`."
            return Failure("unusable", clip(message + self.submission.why_unbound(function), 900))
        if function in self.submission.blank:
            if reason := self.submission.why_blank(function):
                return Failure("unusable", clip(reason, 900))
            return Failure("unwritten", function)
        with suppress(ValueError):  # a built-in may have no signature to check
            if not _accepts(inspect.signature(rule, follow_wrapped=False), params):
                return Failure(
                    "unusable", f"{function}'s signature has changed. Restore `{wanted}`."
                )
        return rule

    def attempt[T](
        self, work: Callable[[], T], progress: Callable[[], object] = tuple
    ) -> T | Failure:
        try:
            with self.submission.guard(progress):
                return work()
        except BaseException as error:
            self.interrupted |= isinstance(error, KeyboardInterrupt)
            if isinstance(error, IllegalAction | WrongResult):
                self.rejected = error.value
            failure = self.submission.reporter.failure(error)
        if failure.kind == "unwritten" and failure.message not in self.submission.blank:
            failure.kind, failure.message = (
                "error",
                "still raises NotImplementedError. Remove that.",
            )
        if reason := self.submission.why_undefined(failure):
            failure.message = clip(failure.message + reason, 900)
        return failure


def _accepts(signature: inspect.Signature, params: list[str]) -> bool:
    try:
        signature.bind(*params)
    except TypeError:
        return False
    theirs = list(signature.parameters)[: len(params)]
    return theirs == params or set(theirs) != set(params)  # renamed is fine; reordered is not
