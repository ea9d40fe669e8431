"""Small random environments that show the mistakes that Taxi hides."""

from collections.abc import Sequence
from random import Random

from reference_envs.model import Model, Move

LIVE_STATES = 6
TERMINAL_STATES = 2


def tangle(rng: Random, n_actions: int, rewards: Sequence[float], time_limit: int) -> Model:
    """Every state has a self-loop and a way onwards, and every second one an exit.

    So episodes revisit pairs, and end both by termination and by the time limit.
    """
    moves = []
    for state in range(LIVE_STATES + TERMINAL_STATES):
        targets = [state, (state + 1) % LIVE_STATES]
        if state % 2:
            targets.append(LIVE_STATES + rng.randrange(TERMINAL_STATES))
        targets += rng.choices(range(LIVE_STATES), k=n_actions - len(targets))
        rng.shuffle(targets)
        moves.append([(to, rng.choice(rewards), to >= LIVE_STATES) for to in targets])
    return Model(moves, list(range(LIVE_STATES)), time_limit)


def marathon(rng: Random, rewards: Sequence[float], odds: int) -> Model:
    """Most episodes sprint through one gate, but one in `odds` outlasts Taxi's time limit."""
    sprints, track, gate, finish = range(4), range(4, 7), 7, 8

    def move(state: int, action: int) -> Move:
        to = rng.choice(track) if state in track else gate if state in sprints else finish
        return to, rng.choice(rewards), to == finish

    starts = [*rng.choices(sprints, k=odds - 5), *sprints, track[0]]
    return Model.from_rule(move, (finish + 1, 3), starts, time_limit=210)
