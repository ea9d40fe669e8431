import pytest

from taxikit import KitError
from tests.helpers import CONFIG, load_config


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "alpha = 0.45",
            "alpah = 0.45",
            "taxi.sarsa.alpah is not a known key. Did you mean alpha?",
        ),
        ("[limits]", "[limit]", "limit is not a known key. Did you mean limits?"),
        (
            "[course]",
            "[course]\ncolour = 1",
            "course.colour is not a known key. The keys here are name, due.",
        ),
        (
            "sarsa = { steps",
            "sarsa = { step",
            "points.sarsa.step is not a known key. Did you mean steps?",
        ),
        ("alpha = 0.45\n", "", "taxi.sarsa.alpha is missing. Add it"),
        (
            "alpha = 0.45",
            "alpha = 1.5",
            "taxi.sarsa.alpha is 1.5. It must be a number, above 0, at most 1.",
        ),
        ("alpha = 0.45", "alpha = nan", "taxi.sarsa.alpha is nan. It must be a number"),
        ("alpha = 0.45", 'alpha = "0.45"', "taxi.sarsa.alpha is '0.45'. It must be a number"),
        ("alpha = 0.45", "alpha = 0,45", "Numbers are written like 0.5"),
        (
            "start = 0.05",
            "start = -1",
            "taxi.sarsa.epsilon.start is -1. It must be a number, at least 0",
        ),
        (
            "episodes = 4000",
            "episodes = 0.5",
            "taxi.sarsa.episodes is 0.5. It must be a whole number",
        ),
        (
            "{ values = 8 }",
            "8",
            "points.epsilon_greedy_probs is 8. It must be a table with the keys values.",
        ),
        ("{ values = 8 }", "{ values = -8 }", "points.epsilon_greedy_probs.values is -8"),
        ('loop = "visible"', 'loop = "later"', "visibility.loop is 'later'. It must be one of"),
        ("threshold = 7.0", "threshold = 8", "taxi.q_learning.threshold must be at most 7.93"),
        ("threshold = 0.5", "threshold = 0", "taxi.td0_prediction.threshold is an RMS error"),
        ("epsilon = { start = 0.05, end = 0.0, over = 1200 }", "", "taxi.sarsa.epsilon is missing"),
        ("reply_seconds = 15", "reply_seconds = 100", "limits.reply_seconds must be"),
        ("format = 1", "format = 2", "this taxikit reads format = 1"),
    ],
)
def test_an_error_names_the_key_and_the_fix(old, new, message):
    assert old in CONFIG
    with pytest.raises(KitError) as caught:
        load_config(CONFIG.replace(old, new))
    assert message in str(caught.value)


def test_it_reads_the_same_as_windows_saves_it():
    assert load_config(CONFIG.replace("\n", "\r\n").encode("utf-8-sig")) == load_config(CONFIG)


def test_another_encoding_is_named_as_the_cause():
    with pytest.raises(KitError, match="Save it with the UTF-8 encoding"):
        load_config(CONFIG.encode("utf-16"))


def test_a_bare_date_is_a_due_date():
    assignment = load_config(CONFIG.replace('"See the course page"', "2027-03-01"))
    assert assignment.settings.course.due == "2027-03-01"


def test_a_format_1_file_still_opens(request):
    settings = load_config((request.path.parent / "format_1.toml").read_text()).settings
    assert (settings.taxi["sarsa"].epsilon.over, settings.points["sarsa"]["steps"]) == (1200, 7)
