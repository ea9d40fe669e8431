"""Audits a run on Taxi as it goes, and scores the table by exact evaluation."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from checker import crashes, wording
from checker.audit.replay import Update, differ
from checker.audit.steps import Inconsistent, boundary_fault, read_steps, read_tables
from checker.cases import label
from checker.messages import Done, Failure, Lesson, Stretch
from checker.settings import Training
from checker.verdict import Name, Verdict, failed
from reference_envs import planning, taxi
from reference_envs.model import Floats, Ints


class Goal:
    """One loop's published run: what it is given, and what it must reach."""

    def __init__(self, training: Training) -> None:
        self.training = training
        self.model = taxi.model()
        self.predicts = training.epsilon is None

    @cached_property
    def policy(self) -> Ints:
        """The policy that prediction evaluates: an optimal one."""
        return planning.greedy(planning.optimal_q(self.model, self.training.gamma))

    @cached_property
    def true_values(self) -> Floats:
        probs = np.eye(len(taxi.ACTIONS))[self.policy]
        return planning.policy_values(self.model, probs, self.training.gamma)

    @cached_property
    def lesson(self) -> Lesson:
        run = self.training
        lesson = Lesson(self.model, [], run.episodes, run.alpha, run.gamma)
        if run.epsilon:
            lesson.epsilons = [run.epsilon.at(k) for k in range(run.epsilon.over + 1)]
            lesson.epsilons += lesson.epsilons[-1:] * (run.episodes - run.epsilon.over)
        else:
            lesson.policy = self.policy[:, None].tolist()
        lesson.table = np.full(lesson.shape, run.initial_value).ravel().tolist()
        return lesson

    def score(self, table: Floats) -> float:
        if self.predicts:
            return float(np.sqrt(np.mean((table - self.true_values)[self.model.starts] ** 2)))
        return float(planning.drive(self.model, planning.greedy(table)).returns.mean())

    def margin(self, score: float) -> float:
        """How far a score is on the passing side of the threshold."""
        gap = round(score - self.training.threshold, 9)
        return -gap if self.predicts else gap

    def describe(self, table: Floats) -> str:
        threshold = f"{self.training.threshold:g}"
        with np.errstate(all="ignore"):
            if self.predicts:
                return f"The RMS error is {self.score(table):.2f}; at most {threshold} passes."
            policy = planning.greedy(table)
        drives = planning.drive(self.model, policy)
        text = (
            f"The greedy policy's mean return is {drives.returns.mean():.2f}; at least "
            f"{threshold} passes. It delivers from {drives.delivered.sum()} of "
            f"{len(drives.delivered)} starts ({drives.delivered.mean():.1%})."
        )
        if drives.delivered.all():
            return text
        return f"{text}\n{_stuck(policy, self.model.starts[drives.delivered.argmin()])}"


class TaxiAudit:
    """Takes one Stretch after another, until the goal is reached or something is wrong."""

    def __init__(self, goal: Goal, update: Update) -> None:
        self._goal = goal
        self._update = update
        self._counts = np.zeros(goal.lesson.shape, dtype=np.int64)
        # The score comes from our own replay, so nothing planted in the student's table counts.
        self.table = np.reshape(goal.lesson.table, goal.lesson.shape)
        self.students_table = self.table.copy()
        self.episodes = 0
        self.scores: dict[int, float] = {}  # by the episodes played
        self.reached = False
        self.fault: str | None = None

    @property
    def over(self) -> bool:
        return self.reached or self.fault is not None or self.episodes >= self._goal.lesson.episodes

    def take(self, stretch: Stretch) -> None:
        if self.over:
            return
        lesson = self._goal.lesson
        steps = read_steps(lesson, stretch.pairs, stretch.first_steps, self._update.by_episode)
        self.students_table = read_tables(lesson, stretch.table, 1)[0]
        if not stretch.pairs or len(stretch.last_entries) != len(stretch.first_steps):
            raise Inconsistent
        self.fault = boundary_fault(steps._replace(episode=steps.episode + self.episodes))
        self.episodes += len(stretch.first_steps)
        if self.episodes > lesson.episodes:
            self.fault = f"Your loop played more than {lesson.episodes:,} episodes."
        elif self._goal.predicts and (self._goal.policy[steps.state] != steps.action).any():
            self.fault = "Your loop took an action that the policy did not give."
        if self.fault:
            return

        seen = np.array(stretch.last_entries)[steps.episode]
        self._update.replay(steps, [self.table] * len(seen), seen, self._counts)
        wrong = differ(self.table, self.students_table)
        if wrong.any():
            entry = tuple(np.argwhere(wrong)[0])
            wanted, got = (wording.number(t[entry], 10) for t in (self.table, self.students_table))
            self.fault = (
                "Your table is not what the algorithm gives for the steps taken.\n"
                f"{label(self._update.params[0], entry)}: expected {wanted}, yours {got}"
            )
        else:
            self.scores[self.episodes] = self._goal.score(self.table)
            self.reached = self._goal.margin(self.scores[self.episodes]) >= 0


def _stuck(policy: Ints, start: int) -> str:
    states = planning.route(taxi.model(), policy, start)
    cycle = states[states.index(states[-1]) : -1]
    moves = ", then ".join(f'"{taxi.ACTIONS[policy[state]]}"' for state in cycle[:4])
    if len(cycle) > 4:
        moves += f", and {len(cycle) - 4} more moves"
    at = taxi.State.decode(cycle[0])
    aboard = " with the passenger on board" if at.passenger == taxi.IN_TAXI else ""
    return (
        f"From state {start} ({taxi.State.decode(start)}), it gets stuck at row {at.row}, "
        f"column {at.column}{aboard}, repeating {moves}."
    )


def judge(
    loop: str,
    goal: Goal,
    train: Callable[[int], tuple[TaxiAudit, Done | Failure]],
    attempts: int,
    wrong_helpers: Sequence[str],
) -> Verdict:
    advice = None
    if wrong_helpers:
        helpers = ", ".join(wrong_helpers)
        advice = Name(None, f"This check runs on your own helpers, so first fix {helpers}.")
    for attempt in range(attempts):
        audit, reply = train(attempt)
        after = f"After {audit.episodes:,} episodes on Taxi:"
        if audit.reached:
            return Verdict("passed", f"{after}\n{goal.describe(audit.table)}")
        if audit.fault:
            after = f"Stopped after {audit.episodes:,} episodes on Taxi. {audit.fault}"
            break
        if isinstance(reply, Failure):
            return crashes.verdict_for(loop, reply, "On Taxi:", advice)
    return failed(after, goal.describe(audit.students_table), name=advice)
