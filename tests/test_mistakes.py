"""How mistakes are charged and reported, across parts. test_parts.py tries them one by one."""

import re
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from benchmarks.variations import assignment_of
from checker import exact
from checker.audit.explaining import Explainer
from checker.exam import Attempt
from checker.proctor import Proctor
from taxikit.building import papers
from tests.helpers import DEFAULT, SOLUTION, STUB, lost, names, output, redefined, right, wrong
from tests.isolated import graded
from tests.marking import marked, paper_for

HELPERS = [name for name in DEFAULT.functions if name not in DEFAULT.settings.taxi]


def edited(*edits, source=SOLUTION):
    """Each edit is made at its last place in the file, which for a loop means Q-learning's."""
    for old, new in edits:
        before, found, after = source.rpartition(old)
        assert found, old
        source = before + new + after
    return source


def quoted_lines(results, source):
    faults = [fault for test in results["tests"] for fault in test["extra_data"]["faults"]]
    return [source.splitlines()[fault["line"] - 1].strip() for fault in faults if fault["line"]]


@pytest.mark.parametrize("part", ["epsilon_greedy", "mc_control", "sarsa", "q_learning"])
def test_the_local_tests_know_each_common_slip_with_no_rule_in_hand(part):
    paper = paper_for(part, "local")
    function = [each for each in paper.parts[-1].functions if each.name in paper.questions][
        -1 if part == "mc_control" else 0
    ]
    known = [each for some in paper.questions[function.name].lookalikes.values() for each in some]
    assert len({name.id for each in known for name in each.names}) > 10
    assert exact.fingerprint([{"a": 1.0}]) != exact.fingerprint([{"b": 1.0}])


def test_the_smallest_case_comes_first_whatever_the_seed():
    paper = papers.set_paper(assignment_of(["td0_prediction"], 5), "hidden")
    first = paper.questions["td0_update"].cases[0]
    assert first["v"] == [1, 2] and (first["reward"], first["alpha"]) == (5, 0.2)


def test_feedback_gives_inputs_values_line_meaning_and_section(quick_paper):
    text = output(marked(quick_paper, wrong("sarsa_update: sarsa-is-q-learning")), "4.1")
    inputs, values, line, meaning, section = text.splitlines()
    assert re.fullmatch(r"q\[\d,\d\] was -?\d; reward .*next action \d, alpha .*", inputs)
    assert re.fullmatch(r"q\[\d,\d\]: expected \S+, yours \S+", values)
    assert re.fullmatch(r"  agents.py, line \d+: q\[state, action\] \+= .*td_target = 6.8\]", line)
    assert meaning.startswith("Your target uses the best value in state 1 (2).")
    assert section == "See write-up §4. To replay this, run `python explain.py 4.1`."


def test_without_hints_students_get_the_numbers_and_staff_the_names(quick_paper):
    paper = replace(quick_paper, settings=replace(quick_paper.settings, hints=False))
    results = marked(paper, wrong("sarsa_update: sarsa-is-q-learning"))
    assert len(output(results, "4.1").splitlines()) == 3 and names(results) == {
        "sarsa-is-q-learning"
    }


def test_a_loops_independent_faults_are_reported_together_each_with_its_line(quick_paper):
    source = edited(
        ("done = terminated or truncated", "done = terminated"),
        ("eps = epsilon(k)", "eps = epsilon(k + 1)"),
        ("terminated, alpha, gamma)", "terminated, 0.1, gamma)"),
        ("total += float(reward)", "total += 1"),
    )
    results = marked(quick_paper, source)
    steps, totals = (test["extra_data"]["mistakes"] for test in results["tests"][-2:])
    assert steps == ["truncation-ignored", "argument-ignored", "schedule-off-by-one"]
    assert totals == ["totals-count-steps"]
    starts = ["done = terminated", "q_learning_update(", "action = epsilon_greedy(", "total += 1"]
    assert (
        list(map(str.startswith, quoted_lines(results, source), starts, strict=True)) == [True] * 4
    )


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ((".max()", ".argmax()"), {"argmax-for-max"}),
        (("+= alpha *", "+="), {"alpha-ignored"}),
        (("gamma * future", "gamma * np.tanh(future)"), set()),
    ],
)
def test_the_commonest_mistake_is_named_on_top_of_another(quick_paper, second, expected):
    source = edited(("0.0 if terminated else ", ""), second)
    assert names(marked(quick_paper, source)) == expected | {"bootstraps-past-terminal"}


def test_a_step_that_terminates_is_first_told_that_it_must_not_look_ahead(quick_paper):
    results = marked(quick_paper, wrong("sarsa_update: inverts the flag, and takes the best"))
    [terminal] = (test for test in results["tests"] if test["number"] == "4.2")
    assert terminal["extra_data"]["mistake"] == "terminal-flag-inverted"


def test_two_mistakes_that_never_show_together_each_get_a_case(quick_paper):
    source = edited(("q[next_state].max()", "max(0, *q[next_state])"), ("gamma * future", "future"))
    text = output(marked(quick_paper, source), "5.1")
    positive, negative = text.split("\n\n")
    assert "does not discount" in positive and "never less than 0" in negative


@pytest.mark.parametrize(
    ("helper", "loop"),
    [
        ("return q", "q = {call}"),
        ("return q, td_target", "q, _ = {call}"),
        ("return td_target - q[state, action]", "total += 0 * abs({call})"),
        ("return q[state, action]", "q[state, action] = {call}"),
        ("1 / 0; return q", "q = {call}"),
    ],
)
def test_a_loop_may_use_what_its_wrong_helper_returns(quick_paper, helper, loop):
    call = (
        "q_learning_update(q, state, action, float(reward), next_state, terminated, alpha, gamma)"
    )
    store = "q[state, action] += alpha * (td_target - q[state, action])"
    source = edited(
        ("0.0 if terminated else ", ""),
        (store, f"{store}\n    {helper}".replace("1 / 0; ", "1 / 0\n    ")),
        (call, loop.format(call=call)),
    )
    assert lost(marked(quick_paper, source)) - {"5.1"} == {"5.2"}


def test_a_function_may_rely_on_the_array_that_its_wrong_helper_returns(quick_paper):
    source = edited(
        ("return returns[::-1]", "return np.array(returns)"),
        ("zip(episode, returns, strict=True)", "zip(episode, returns.tolist(), strict=True)"),
    )
    assert lost(marked(quick_paper, source)) == {"2.1"}


@pytest.mark.parametrize("base", ["solution", "odd", "habits"])
def test_right_loops_keep_their_points_over_unwritten_helpers(quick_bundle, base):
    source = right(base)
    for helper in HELPERS:
        source = re.sub(
            rf"(?ms)(^def {helper}\(.*?:\n)(?=    \S)", r"\1    raise NotImplementedError\n", source
        )
    tests = graded(quick_bundle, source)[0]["tests"]
    assert all((t["status"] == "passed") == (t["extra_data"]["kind"] == "loop") for t in tests)


def test_functions_keep_their_points_over_the_helpers_that_the_rules_name(quick_paper):
    source = redefined(
        "epsilon_greedy", "return np.random.choice(len(args[0]), p=epsilon_greedy_probs(*args[:2]))"
    )
    for helper in ("epsilon_greedy_probs", "discounted_returns"):
        source = redefined(helper, "raise NotImplementedError", source)
    assert lost(marked(quick_paper, source, taxi=True)) == {"1.1", "2.1", "2.6", "4.5", "5.5"}


def test_only_helpers_that_were_really_called_are_blamed(quick_paper):
    source = wrong("mc_update: last-visit", wrong("sarsa_update: own alpha"))
    results = marked(quick_paper, source, taxi=True)
    assert "first fix mc_update." in output(results, "2.6")
    assert "first fix sarsa_update." in output(results, "4.5")


def test_one_update_calling_another_gets_no_help(quick_paper):
    body = "q, s, a, r, s2, *rest = args\nsarsa_update(q, s, a, r, s2, q[s2].argmax(), *rest)"
    source = redefined("q_learning_update", body, wrong("sarsa_update: own alpha"))
    assert lost(marked(quick_paper, source)) == {"4.1", "4.2", "5.1", "5.2"}


def test_a_loop_that_makes_up_for_its_helper_is_judged_with_that_helper(quick_paper):
    source = edited(
        ("v[state] += alpha", "return v[state] + alpha"),
        ("            td0_update(", "            v[state] = td0_update("),
    )
    assert lost(marked(quick_paper, source, taxi=True)) == {"3.1", "3.2"}


def test_a_mistake_that_taxi_does_not_show_keeps_its_taxi_points(site):
    assert lost(site.grade(wrong("q_learning_update: bootstraps"))) == {"5.2"}


def test_a_fault_that_comes_late_in_a_run_is_caught_on_taxi(site):
    results = site.grade(edited(("eps = epsilon(k)", "eps = epsilon(k) * (k < 600)")))
    assert lost(results) == {"5.5"} and "not epsilon-greedy" in output(results, "5.5")


def test_an_empty_body_counts_as_unwritten(quick_paper):
    results = marked(quick_paper, STUB.replace("raise NotImplementedError", "pass"))
    assert output(results, "3.1") == "td0_update is not written yet." and not names(results)


def test_a_run_over_a_wrong_helper_ends_early_if_no_episode_ever_finishes(site):
    text = output(site.grade(redefined("epsilon_greedy", "return 0")), "2.6")
    assert text.startswith("After 200 episodes (40,000 steps)") and "hit the time limit" in text


def test_a_quoted_line_has_the_values_of_the_step_that_is_shown(quick_paper):
    source = edited(
        ("terminated, alpha, gamma)", "terminated, 0.1, gamma)"),
        source=wrong("epsilon_greedy: always-explores"),
    )
    text = output(marked(quick_paper, source), "5.3")
    state, action, reward = re.search(r"q\[(\d+),(\d+)\] was .*reward (\S+),", text).groups()
    assert f"[state = {state}, action = {action}, reward = {reward}," in text


def test_a_skipped_entry_is_put_down_to_the_test_that_skipped_it(quick_paper):
    source = wrong("mc_update: first-visit-by-state")
    assert quoted_lines(marked(quick_paper, source), source) == ["if state in visited:"] * 2


def test_an_episode_that_is_cut_short_is_put_down_to_its_own_test(quick_paper):
    source = edited(("terminated or truncated", "terminated or truncated or reward > 0"))
    [line] = quoted_lines(marked(quick_paper, source), source)
    assert line.endswith("or reward > 0")


def test_a_line_of_a_wrong_helper_is_never_quoted_for_its_caller(quick_paper):
    body = "return np.argmax(epsilon_greedy_probs(*args[:2]))"
    source = redefined("epsilon_greedy", body, edited(("+= 1 - epsilon", "+= 1")))
    assert quoted_lines(marked(quick_paper, source), source)[1] == body


def test_a_hint_beside_the_one_on_first_actions_speaks_only_of_later_steps(quick_paper):
    source = edited(
        ("epsilon_greedy(q[next_state], eps, rng)", "q[next_state].argmax()"),
        ("action = epsilon_greedy(q[state], eps, rng)\n        total", "action = 0\n        total"),
    )
    assert "At later steps: You always take the best" in output(marked(quick_paper, source), "4.3")


def test_a_stand_in_says_plainly_that_it_was_given_a_function(quick_paper):
    source = edited(("q[state], eps,", "q[state], epsilon,"), source=wrong("epsilon_greedy: never"))
    assert "'function' was passed where a number" in output(marked(quick_paper, source), "5.3")


def test_a_known_mistake_shows_through_an_unknown_one(quick_paper):
    text = output(marked(quick_paper, wrong("q_learning: adds a penalty for staying put")), "5.3")
    assert "This step terminated" in text
    assert "Apart from the mistake above, these numbers go wrong only when the step stays" in text


def test_a_wrong_loop_fails_even_if_the_search_finds_no_wrong_step(quick_paper, monkeypatch):
    monkeypatch.setattr(Explainer, "wrong", lambda self, run, slips: run.moved & False)
    assert lost(marked(quick_paper, wrong("q_learning: adds a penalty for staying put"))) == {"5.3"}


def test_attempts_share_a_reply_in_whatever_order_their_stand_ins_were_found(quick_paper):
    exam, asked = SimpleNamespace(replies={}), []
    for stand_ins in ({"a": False, "b": False}, {"b": False, "a": False}):
        proctor = Proctor(quick_paper, None, None, stand_ins)
        Attempt(exam, quick_paper.checks[0], proctor, None).once("label", asked.append)
    assert len(asked) == 1
