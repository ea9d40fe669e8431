"""Cases and outcomes, in a line each."""

from collections.abc import Iterable

from checker.cases import Case, Outcome, close

MOST_ITEMS = 8


def number(value: float, digits: int = 4) -> str:
    return f"{value + 0.0:.{digits}g}"


def sequence(values: Iterable[float], digits: int = 4) -> str:
    return _bracketed([number(value, digits) for value in values])


def inputs(function: str, case: Case) -> str:
    if case.q_values:
        return f"q_values {sequence(case.q_values)}, epsilon {number(case.epsilon)}"
    gamma = f"gamma {number(case.gamma)}"
    if case.rewards:
        return f"rewards {sequence(case.rewards)}, {gamma}"
    rates = f"alpha {'None' if case.alpha is None else number(case.alpha)}, {gamma}"
    if case.episode:
        steps = [f"({state}, {action}, {number(r)})" for state, action, r in case.episode]
        pairs = dict.fromkeys((state, action) for state, action, _ in case.episode)
        counts = [f"{pair}: {case.counts[pair[0]][pair[1]]}" for pair in pairs]
        before = f", counts so far {_bracketed(counts)}" if case.alpha is None else ""
        return f"episode {_bracketed(steps)}, {rates}{before}"
    if case.v:
        old = f"v[{case.state}] was {number(case.v[case.state])}"
        after = f"(value {number(case.v[case.next_state])})"
    else:
        old = f"q[{case.state},{case.action}] was {number(case.q[case.state][case.action])}"
        after = f"(values {sequence(case.q[case.next_state])})"
        if function == "sarsa_update" and case.next_action >= 0:
            after += f", next action {case.next_action}"
    ending = "terminated, " if case.terminated else ""
    return (
        f"{old}; reward {number(case.reward)}, next state {case.next_state} {after}, "
        f"{ending}{rates}"
    )


def comparison(case: Case, expected: Outcome, actual: Outcome) -> str:
    """Expected against actual, with enough digits to tell them apart."""
    digits = next((d for d in (4, 7) if _rounded(expected, d) != _rounded(actual, d)), 12)
    if _returned(expected) != _returned(actual) and not _differing(expected, actual, "q_values"):
        wanted, got = (sequence(_returned(outcome), digits) for outcome in (expected, actual))
        return f"expected {wanted}, yours {got}"
    entries = []
    for key in _differing(expected, actual, ""):
        old = number(case.entry(key))
        wanted = number(expected[key], digits) if key in expected else f"no change from {old}"
        got = number(actual[key], digits) if key in actual else f"still {old}"
        was = f" (was {old})" if case.episode and key in expected and key in actual else ""
        entries.append(f"{key}{was}: expected {wanted}, yours {got}")
    more = f"; and {len(entries) - 2} more" if len(entries) > 2 else ""
    return "; ".join(entries[:2]) + more


def facts(case: Case) -> dict[str, object]:
    """What a hint may quote in braces."""
    row = case.q[case.next_state] if case.q else [0.0]
    return {
        "state": case.state,
        "action": case.action,
        "next_state": case.next_state,
        "best_next": number(max(row)),
        "next_value": number(row[case.next_action]),
    }


def _bracketed(items: list[str]) -> str:
    if len(items) > MOST_ITEMS:
        items = [*items[:MOST_ITEMS], f"... {len(items)} in all"]
    return f"[{', '.join(items)}]"


def _returned(outcome: Outcome) -> list[float]:
    return [value for key, value in outcome.items() if key.isdigit()]


def _rounded(outcome: Outcome, digits: int) -> dict[str, str]:
    return {key: number(value, digits) for key, value in outcome.items()}


def _differing(expected: Outcome, actual: Outcome, table: str) -> list[str]:
    return [
        key
        for key in expected | actual
        if key.startswith(table)
        and not key.isdigit()
        and not (key in expected and key in actual and close(expected[key], actual[key]))
    ]
