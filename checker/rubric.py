"""The parts of the assignment, the scored checks, and which function builds on which."""

from typing import Literal, NamedTuple

from checker.cases import Case

Kind = Literal["exact", "loop", "taxi"]

PARTS = {
    1: "Action selection",
    2: "Monte Carlo control",
    3: "TD(0) prediction",
    4: "SARSA",
    5: "Q-learning",
}

# Each training loop, and the function that holds its update rule.
LOOPS = {
    "mc_control": "mc_update",
    "td0_prediction": "td0_update",
    "sarsa": "sarsa_update",
    "q_learning": "q_learning_update",
}


class Check(NamedTuple):
    number: str
    function: str
    aspect: str  # its key under the function, in assignment.toml's [points]
    subject: str

    @property
    def part(self) -> int:
        return int(self.number.partition(".")[0])

    @property
    def kind(self) -> Kind:
        if self.function not in LOOPS:
            return "exact"
        return "taxi" if self.aspect == "taxi" else "loop"

    @property
    def title(self) -> str:
        return f"{self.function}: {self.subject}"


def _td_part(part: int, loop: str) -> list[Check]:
    return [
        Check(f"{part}.1", LOOPS[loop], "ordinary", "an ordinary step"),
        Check(f"{part}.2", LOOPS[loop], "terminal", "a step that terminates"),
        *_loop_checks(part, 3, loop),
    ]


def _loop_checks(part: int, first: int, loop: str) -> list[Check]:
    return [
        Check(f"{part}.{first}", loop, "steps", "acts and learns correctly"),
        Check(f"{part}.{first + 1}", loop, "totals", "returns each episode's total"),
        Check(f"{part}.{first + 2}", loop, "taxi", "reaches the Taxi threshold"),
    ]


CHECKS = [
    Check("1.1", "epsilon_greedy_probs", "values", "each action's probability"),
    Check("1.2", "epsilon_greedy", "distribution", "draws with those probabilities"),
    Check("2.1", "discounted_returns", "values", "the return from every step"),
    Check("2.2", "mc_update", "constant", "a constant step size"),
    Check("2.3", "mc_update", "average", "a step size of 1/count"),
    *_loop_checks(2, 4, "mc_control"),
    *_td_part(3, "td0_prediction"),
    *_td_part(4, "sarsa"),
    *_td_part(5, "q_learning"),
]

FUNCTIONS = list(dict.fromkeys(check.function for check in CHECKS))
HELPERS = [function for function in FUNCTIONS if function not in LOOPS]


def checks_of(function: str) -> dict[str, Check]:
    return {check.aspect: check for check in CHECKS if check.function == function}


def helpers_of(function: str) -> list[str]:
    """The functions whose mistakes must not cost this one its exact or loop points."""
    if function in LOOPS:
        return HELPERS
    return {
        "epsilon_greedy": ["epsilon_greedy_probs"],
        "mc_update": ["discounted_returns"],
    }.get(function, [])


def rule_for(function: str) -> str:
    """The function whose values this one is judged against: draws, against probabilities."""
    return "epsilon_greedy_probs" if function == "epsilon_greedy" else function


def aspect_of(function: str, case: Case) -> str:
    """Which of a single-step function's checks a case counts towards."""
    aspects = list(checks_of(function))
    special = case.alpha is None if function == "mc_update" else case.terminated
    return aspects[-1] if special else aspects[0]
