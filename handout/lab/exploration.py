"""The experiments on exploring: why, at what price, and for how long."""

import numpy as np

from lab.bench import NAMES, Bench, Schedule
from lab.drawing import COLOURS, GREY, Result, band, curve, level, panels, seeds
from reference_envs import planning, teaching

CLIFF_START = teaching.cliff().starts[0]


def explore(bench: Bench) -> Result:
    """Greedy Monte Carlo sticks in a corridor; epsilon-greedy escapes, and only ever improves."""
    model, episodes, every, n_seeds = teaching.corridor(), 2000, 50, 20
    prefers_right = np.tile([0.0, 0.5], (model.shape[0], 1))
    figure, (escape, improve) = panels(
        "A corridor: 10 at the far left, 1 just to the right (γ 1)", 2
    )
    numbers = {}
    for epsilon, colour in ((0.0, "black"), (0.1, COLOURS["sarsa"]), (0.6, COLOURS["mc_control"])):
        runs = [
            bench.control(
                "mc_control", model, seed, episodes, 0.1, 1.0, epsilon, prefers_right, every
            )
            for seed in seeds(n_seeds, f"epsilon {epsilon}")
        ]
        scores = np.array(
            [
                [planning.drive(model, planning.greedy(q)).returns[0] for q in run.snapshots]
                for run in runs
            ]
        )
        style = {"linestyle": "--", "zorder": 3} if epsilon == 0 else {}
        band(escape, np.arange(0, episodes + 1, every), scores, f"ε = {epsilon:g}", colour, **style)
        numbers[f"greedy return at the end, epsilon {epsilon:g}"] = scores[:, -1].mean()
    escape.set(
        title=f"Monte Carlo control (mean of {n_seeds} seeds)", xlabel="episode", ylim=(0, 10.5)
    )
    escape.set_ylabel("return of the greedy policy")
    escape.legend()

    q, cells, rounds = prefers_right, np.arange(1, model.shape[0] - 1), []
    for _ in range(4):
        policy = bench.soft_policy(q, 0.6)
        q = planning.policy_q(model, policy, 1.0)
        rounds.append(planning.policy_values(model, policy, 1.0)[cells])
    improve.plot(cells, rounds[0], "o-", color=GREY, label="prefers right")
    improve.plot(cells, rounds[1], "o-", color=COLOURS["mc_control"], label="improved once")
    improve.plot(cells, rounds[-1], "x:", color="black", label="further improvements: no change")
    improve.axvline(model.starts[0], color=GREY, linewidth=0.8, label="start")
    improve.set(title="Improving an ε-greedy policy (ε 0.6)", xlabel="cell", ylabel="true value")
    improve.legend()
    numbers["most that an improvement lowered any true value"] = max(
        -np.diff(rounds, axis=0).min(), 0
    )
    numbers["gain in the start's true value"] = (rounds[-1] - rounds[0])[model.starts[0] - 1]
    return Result(figure, numbers)


def cliff(bench: Bench) -> Result:
    """On-policy SARSA keeps away from a cliff; off-policy Q-learning walks its edge."""
    model, episodes, n_seeds = teaching.cliff(), 1000, 20
    rows, columns = teaching.CLIFF_SHAPE
    figure, (paths, earned) = panels(f"Along a cliff (α 0.2, γ 1, ε 0.1; {n_seeds} seeds)", 2)
    numbers = {}
    for loop, shift in (("sarsa", -0.06), ("q_learning", 0.06)):
        name = NAMES[loop]
        runs = [
            bench.control(loop, model, seed, episodes, 0.2, 1.0, 0.1)
            for seed in seeds(n_seeds, name)
        ]
        routes = [planning.route(model, planning.greedy(run.q), CLIFF_START) for run in runs]
        route = sorted(routes, key=len)[n_seeds // 2]
        row, column = np.divmod(route, columns)
        paths.plot(column + shift, row + shift, color=COLOURS[loop], linewidth=3, label=name)
        curve(earned, [run.totals for run in runs], 25, name, COLOURS[loop])
        numbers[f"{name}: steps on the greedy path"] = len(route) - 1.0
        numbers[f"{name}: total reward while exploring"] = float(
            np.mean([r.totals[-500:] for r in runs])
        )
    paths.fill_between([0.5, columns - 1.5], rows - 1.5, rows - 0.5, color="#dddddd")
    for x, word in ((0, "start"), (columns / 2 - 0.5, "cliff: -100"), (columns - 1, "goal")):
        paths.text(x, rows - 0.7, word, ha="center", va="center")
    paths.set(title="Greedy path (the seed of median length)", xlabel="column", ylabel="row")
    paths.set(xlim=(-0.6, columns - 0.4), ylim=(rows - 0.5, -1), yticks=range(rows))
    paths.legend(loc="upper center", ncols=2)
    earned.set(
        title="While still exploring", xlabel="episode", ylabel="total reward", ylim=(-100, 0)
    )
    earned.legend(loc="lower right")
    return Result(figure, numbers)


def glie(bench: Bench) -> Result:
    """SARSA with a fixed epsilon keeps paying for it; with epsilon decaying to zero, it stops."""
    model, episodes, n_seeds = teaching.cliff(), 2000, 15
    schedules: dict[str, tuple[str, Schedule, str]] = {
        "fixed": ("ε = 0.2", lambda k: 0.2, GREY),
        "decaying": ("ε = 0.2 / (1 + k/20)", lambda k: 0.2 / (1 + k / 20), COLOURS["sarsa"]),
    }
    figure, (rate, earned) = panels(
        f"SARSA along the cliff (α 0.2, γ 1; mean of {n_seeds} seeds)", 2
    )
    numbers = {}
    for name, (label, schedule, colour) in schedules.items():
        runs = [
            bench.control("sarsa", model, seed, episodes, 0.2, 1.0, schedule)
            for seed in seeds(n_seeds, name)
        ]
        rate.plot([schedule(k) for k in range(episodes)], color=colour, label=label)
        curve(earned, [run.totals for run in runs], 50, label, colour)
        numbers[f"total reward at the end, {name}"] = float(
            np.mean([run.totals[-200:] for run in runs])
        )
    level(earned, planning.best_return(model), "optimum")
    rate.set(xlabel="episode k", ylabel="ε")
    earned.set(xlabel="episode k", ylabel="total reward", ylim=(-60, -5))
    rate.legend()
    earned.legend(loc="lower right")
    return Result(figure, numbers)
