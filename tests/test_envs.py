from collections import Counter
from random import Random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from reference_envs import TableEnv, planning, probes, taxi, teaching
from reference_envs.env import IllegalAction


@pytest.mark.parametrize(
    "model", [taxi.model(), teaching.cliff(), probes.tangle(Random(0), 3, [1, -1], 5)]
)
def test_it_is_a_gymnasium_environment(model):
    check_env(TableEnv(model, seed=0))


def test_taxi_steps_as_taxi_v4_does_from_every_state():
    theirs, ours = gym.make("Taxi-v4").unwrapped, taxi.make(0)
    ours.reset()
    theirs.reset(seed=0)
    for state, action in np.ndindex(500, 6):
        theirs.s = ours._state = state
        ours_gave, theirs_gave = ours.step(action), theirs.step(action)
        assert ours_gave[:3] == theirs_gave[:3]
        assert list(ours_gave[4]["action_mask"]) == list(theirs_gave[4]["action_mask"])
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )


def test_taxi_starts_as_taxi_v4_does():
    env, draws = taxi.make(0), 150_000
    seen = Counter(env.reset()[0] for _ in range(draws))
    shares = np.array([seen[state] / draws for state in range(500)])
    expected = gym.make("Taxi-v4").unwrapped.initial_state_distrib
    assert np.array_equal(shares > 0, expected > 0)
    assert shares == pytest.approx(expected, rel=0.25)


def test_taxi_is_truncated_when_taxi_v4_is():
    def flags(env):
        env.reset(seed=0)
        return [env.step(0)[3] for _ in range(201)]

    assert flags(taxi.make()) == flags(gym.make("Taxi-v4")) == [False] * 199 + [True] * 2


def test_states_decode_as_taxi_v4s_do():
    theirs = gym.make("Taxi-v4").unwrapped
    for state in range(500):
        assert taxi.State.decode(state) == theirs.decode(state)
        assert taxi.State.decode(state).encode() == state
    assert list(taxi.STANDS.values()) == theirs.locs


@pytest.mark.parametrize("action", [-1, 6, 1.0, None, np.array([1])])
def test_an_illegal_action_is_refused(action):
    env = taxi.make(0)
    env.reset()
    with pytest.raises(IllegalAction, match="from 0 to 5"):
        env.step(action)


def test_a_spare_reset_is_not_an_episode():
    env = TableEnv(teaching.corridor())
    env.reset(), env.reset(), env.step(1), env.step(1), env.reset(), env.step(0), env.reset()
    assert (env.pairs, env.first_steps) == ([15, 17, 14], [0, 2])


def test_the_optimum_is_7_93():
    drives = planning.drive(taxi.model(), planning.greedy(planning.optimal_q(taxi.model(), 0.95)))
    assert planning.best_return(taxi.model()) == 7.93
    assert (len(drives.returns), drives.returns.mean()) == (300, pytest.approx(7.93))
    assert (drives.steps.mean(), drives.penalties.sum()) == (pytest.approx(13.07), 0)
    assert drives.delivered.all()


def test_driving_every_start_at_once_matches_rollouts_on_taxi_v4():
    model, rng = taxi.model(), np.random.default_rng(0)
    policy = planning.greedy(planning.optimal_q(model, 0.9))
    policy[rng.integers(500, size=20)] = rng.integers(6, size=20)
    env, rollouts = gym.make("Taxi-v4"), []
    for start in model.starts:
        env.reset()
        env.unwrapped.s, rewards, terminated, truncated = start, [], False, False
        while not (terminated or truncated):
            _, reward, terminated, truncated, _ = env.step(policy[env.unwrapped.s])
            rewards.append(reward)
        rollouts.append((sum(rewards), terminated, len(rewards), rewards.count(-10)))
    drives = planning.drive(model, policy)
    assert list(zip(*drives, strict=True)) == rollouts
    assert 0 < drives.delivered.mean() < 1 and drives.penalties.any()


def test_a_random_walks_true_values_are_the_known_ones():
    values = planning.policy_values(teaching.random_walk(), np.full((7, 2), 0.5), 1.0)
    assert values[1:-1] == pytest.approx([1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6])
