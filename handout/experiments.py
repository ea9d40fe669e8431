"""Run the lectures' experiments on your agents.py, and draw them to figures/*.png."""

import argparse

from lab import exploration, on_taxi, prediction, rewards
from lab.bench import FIGURES, Bench
from lab.drawing import Experiment

EXPERIMENTS = {
    "curves": Experiment(on_taxi.curves, ()),  # it draws whichever loops are ready
    "explore": Experiment(exploration.explore, ("epsilon_greedy_probs", "mc_control")),
    "prediction": Experiment(
        prediction.prediction, ("discounted_returns", "mc_update", "td0_prediction")
    ),
    "cliff": Experiment(exploration.cliff, ("sarsa", "q_learning")),
    "glie": Experiment(exploration.glie, ("sarsa",)),
    "offpolicy": Experiment(on_taxi.offpolicy, ("q_learning_update",)),
    "shaping": Experiment(rewards.shaping, ("q_learning",)),
    "sweep": Experiment(on_taxi.sweep, ("q_learning",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:11} {each.run.__doc__}" for name, each in EXPERIMENTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("name", nargs="?", choices=EXPERIMENTS, metavar="NAME", help="default: all")
    chosen = parser.parse_args().name
    bench = Bench()
    for name in [chosen] if chosen else EXPERIMENTS:
        experiment = EXPERIMENTS[name]
        if problem := bench.problem(*experiment.needs):
            print(f"{name}: skipped. {problem}")
            continue
        print(f"{name}: {experiment.run.__doc__}", flush=True)
        figure, numbers = experiment.run(bench)
        if not numbers:
            print("  skipped: there is nothing to draw yet.")
            continue
        FIGURES.mkdir(exist_ok=True)
        figure.savefig(FIGURES / f"{name}.png", dpi=110)
        for label, value in numbers.items():
            print(f"  {label}: {round(value, 3) + 0:g}")
        print(f"  drawn to {FIGURES.name}/{name}.png")


if __name__ == "__main__":
    main()
