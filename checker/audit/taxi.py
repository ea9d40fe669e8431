"""Audits a run on Taxi as it goes, and scores the table by exact evaluation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from checker import wording
from checker.audit.goal import Goal
from checker.audit.replay import Replay, Update, differ, distance
from checker.audit.steps import (
    STRETCH_EPISODES,
    Inconsistent,
    Steps,
    boundary_fact,
    read_floats,
    read_steps,
)
from checker.cases import TOLERANCE, label
from checker.messages import Failure, Stretch
from checker.verdict import Verdict, failed, not_run
from reference_envs.world import Ints

if TYPE_CHECKING:
    from checker.exam import Attempt

STUCK_EPISODES = 200  # in a row at the time limit: this ends a run that rests on a wrong helper
WATCHED_STEPS = 1000  # at the start of each stretch: their choices are judged too


def judge(attempt: Attempt) -> Verdict:
    exam, loop, paper = attempt.exam, attempt.loop, attempt.paper
    audited = paper.checks_of(loop.name)["steps"]
    verdict = exam.verdict(audited)
    if verdict.status == "failed":
        return not_run(f"{loop.name} must pass check {audited.number} first.")
    if not verdict.passed:
        return verdict
    goal = Goal(paper.world, loop, paper.settings.taxi[loop.name], paper.settings.rules)
    # Further attempts are there to spare right code from bad luck.
    for number in range(1 if verdict.helpers else paper.settings.limits.taxi_attempts):
        seed = attempt.proctor.seed(loop.name, "taxi", number)
        audit = TaxiAudit(goal, attempt.update(), seed, may_give_up=bool(verdict.helpers))
        reply = attempt.proctor.train(loop.name, goal.setup, seed, audit.take)
        # A helper that is known to choose wrongly has been charged for it already.
        if audit.reached and all(map(exam.passed, loop.actor.helpers)):
            audit.fault = loop.actor.fault_on_taxi(attempt, goal.setup, audit.watched())
        after = f"After {audit.episodes:,} episodes ({audit.steps_taken:,} steps) on Taxi:"
        if audit.fault:
            fact = f"Stopped after {audit.episodes:,} episodes on Taxi. {audit.fault}"
            return failed(fact)._replace(helpers=verdict.helpers)
        if audit.reached:
            return Verdict("passed", f"{after}\n{goal.describe(audit.tables)}")
        if isinstance(reply, Failure):
            return attempt.crashed(reply, "On Taxi:")._replace(helpers=verdict.helpers)
    stuck = f"The run was ended, as {STUCK_EPISODES} episodes in a row hit the time limit."
    facts = after, stuck * audit.stuck, goal.describe(audit.tables)
    return failed(*facts)._replace(helpers=verdict.helpers)


class TaxiAudit(Replay):
    """Takes one Stretch after another, until the goal is reached or something is wrong.

    The score comes from our own replay, so nothing planted in the student's table counts.
    """

    def __init__(self, goal: Goal, update: Update, seed: int, may_give_up: bool = False) -> None:
        super().__init__(goal.loop, update, np.reshape(goal.setup.tables, goal.setup.shape))
        self._goal, self._seed, self._may_give_up = goal, seed, may_give_up
        self._last_finished = -1  # the latest episode that terminated
        self._watched: list[dict[str, Any]] = []
        self._by_state = list(self.tables.swapaxes(0, 1))
        self.students_tables = self.tables.copy()
        self.episodes = self.steps_taken = 0
        self.scores: dict[tuple[int, int], float] = {}  # by the episodes and steps played
        self.reached = self.stuck = False
        self.fault: str | None = None

    def take(self, stretch: Stretch) -> bool:
        """Return whether the run should go on."""
        if not self._over():
            self._audit(stretch)
        return not self._over()

    def watched(self) -> Steps:
        """The steps whose choices can be judged. `rows` has the values that each was chosen by."""
        columns = {name: [each[name] for each in self._watched] for name in self._watched[0]}
        return Steps(**{name: np.concatenate(pieces) for name, pieces in columns.items()})

    def _over(self) -> bool:
        training = self._goal.training
        spent = self.episodes >= training.episodes or self.steps_taken >= (training.steps or np.inf)
        return self.reached or self.stuck or self.fault is not None or spent

    def _audit(self, stretch: Stretch) -> None:
        setup, loop = self._goal.setup, self.loop
        steps = read_steps(setup, self._seed, stretch.log, stretch.first_steps, self.episodes)
        self.students_tables = read_floats(stretch.tables, *setup.shape)
        if not stretch.log:
            raise Inconsistent
        if loop.choice_under(setup.rules) != "never":
            steps.entries = read_floats(stretch.entries, len(stretch.log), len(loop.tables))
        self.episodes += len(stretch.first_steps)
        self.steps_taken += len(stretch.log)
        self._last_finished = int(steps.episode[steps.terminated].max(initial=self._last_finished))
        if self._may_give_up and self.episodes % STRETCH_EPISODES == 0:
            self.stuck = bool(self.episodes - self._last_finished > STUCK_EPISODES)
        if (wrong := (steps.terminated | steps.truncated) != steps.last).any():
            self.fault = boundary_fact(steps, int(wrong.argmax()))
        elif self.episodes > setup.episodes:
            self.fault = f"Your loop played more than {setup.episodes:,} episodes."
        else:
            self._rows: list[bytes] = []
            self.run(steps)
            self._keep_watched(steps)
            self._compare()

    def _compare(self) -> None:
        wrong = differ(self.tables, self.students_tables)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0])
            wanted, got = (wording.number(t[at], 10) for t in (self.tables, self.students_tables))
            self.fault = (
                "Your table is not what the algorithm gives for the steps taken.\n"
                f"{label(self.loop.tables[int(at[0])], at[1:])}: expected {wanted}, yours {got}"
            )
        elif self.episodes % STRETCH_EPISODES == 0 or self._over():  # however slow the code is
            score = self.scores[self.episodes, self.steps_taken] = self._goal.score(self.tables)
            self.reached = self._goal.margin(score) >= 0

    def visit(self, places: Ints) -> Iterable[int]:
        if self.loop.predicts:
            return super().visit(places)
        self._updated = places[places < min(WATCHED_STEPS, len(self.steps.t) - 1)]
        return chain(self._watching(self._updated.tolist()), places[len(self._updated) :].tolist())

    def _watching(self, places: list[int]) -> Iterator[int]:
        """Before each update, note the rows of the steps since the last one, and the next row."""
        states, first = self.steps.state[: WATCHED_STEPS + 1].tolist(), 0
        note, by_state = self._rows.append, self._by_state
        for place in places:
            for state in states[first : place + 2]:
                note(by_state[state].tobytes())  # the quickest way to copy a short row
            first = place + 1
            yield place

    def _keep_watched(self, steps: Steps) -> None:
        count, rows = len(steps.t), {}
        if not self.loop.predicts:
            updated = self._updated
            noted = np.frombuffer(b"".join(self._rows)).reshape(-1, *self._by_state[0].shape)
            noted = noted.sum(axis=1)
            early = updated + 1 + np.arange(len(updated))  # the next steps' rows, among them
            now = np.delete(noted, early, axis=0)
            before, count = np.concatenate([now, now[:1]]), len(now)
            before[updated + 1] = noted[early]
            rows = {"rows": now[1:], "rows_before": before[1:count]}
        # The first step may have been chosen before the previous stretch's last update.
        names = ("state", "action", "episode", "t", "epsilon")
        self._watched.append({name: getattr(steps, name)[1:count] for name in names} | rows)

    def any_of(self, place: int, options: Sequence[Any], nearest: bool = True) -> Iterator[Any]:
        if self.loop.free_choice != "every step":
            yield from super().any_of(place, options, nearest)
            return
        # Only the step's own entries can change, so only they need to be undone.
        entries = self.tables[:, self.steps.state[place], self.steps.action[place]]
        before, seen = entries.tolist(), self.steps.entries[place].tolist()
        for option in options:
            entries[:] = before
            yield option
            pairs = zip(entries.tolist(), seen, strict=True)
            if all(abs(ours - theirs) <= TOLERANCE * (1 + abs(ours)) for ours, theirs in pairs):
                entries[:] = seen  # so that differences of rounding do not add up
                return

    def miss(self, place: int) -> float:
        steps = self.steps
        episode = slice(steps.since[place], place + 1)
        at = (slice(None), steps.state[episode], steps.action[episode])[: self.tables.ndim]
        return distance(self.tables[at].T, steps.entries[episode])
