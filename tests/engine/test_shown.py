"""What is cleared to be shown to the student, before and after a hidden test."""

import base64
import io

import pytest
from PIL import Image

from grader.engine import notebook
from tests.idioms.bench import bench_for
from tests.idioms.writing import RIGHT, WRONG, Answer, Check, Given, case

SECRET = "86420"


def hidden(visible, secret):
    return f"{visible}\n### BEGIN HIDDEN TESTS\n{secret}\n### END HIDDEN TESTS"


COURSE = case(
    "shown",
    Given("import matplotlib.pyplot as plt"),
    Answer(RIGHT),
    Check(
        hidden(
            "print('got', triple(1))",
            f"# HINT: Try a large number.\nassert triple({SECRET}) == 3 * {SECRET}, 'HIDDEN'\n"
            "assert triple(0) == 0  # HINT: What about zero?",
        ),
        name="first",
    ),
    Answer("pass", points=1),
    Check("assert triple(2) == 6, f'two gave {triple(2)}'", name="visible"),
)
TRIPLE, LATER = "cell_1", "cell_3"
SPY = "seen = []\ndef triple(n):\n    seen.append(n)\n    return {}"


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with bench_for(tmp_path_factory.mktemp("shown"), [COURSE], "c.Grader.cell_seconds = 2") as bench:
        yield bench


def shown(cell):
    notes = cell["metadata"]["grader"]
    outputs = cell["outputs"] if notes["public"] else notes.get("shown", [])
    return [output for output in outputs if output["output_type"] != "error"]


def all_that_is_shown(outcome):
    notes = [(shown(cell), cell["metadata"]["grader"].get("error")) for cell in outcome.cells.values()]
    return str([notes, outcome.result.verdicts])


def picture(cell):
    (output,) = shown(cell)
    return Image.open(io.BytesIO(base64.b64decode(output["data"]["image/png"])))


def test_prints_and_visible_messages_show_after_a_hidden_test(bench):
    for _ in range(2):  # the second time, with no second run
        outcome = bench.grade(COURSE, {TRIPLE: WRONG, LATER: "print('mine')"})
        assert [output["text"] for output in shown(outcome.cells[LATER])] == ["mine\n"]
        assert [output["text"] for output in shown(outcome.cells["first"])] == ["got 4\n"]
        assert "two gave 5" in outcome.result.verdicts["visible"].detail
        assert "HIDDEN" not in all_that_is_shown(outcome)


@pytest.mark.parametrize(
    "leak",
    [
        "print(seen)",
        "seen",
        "raise ValueError(seen)",
        "display(seen)",
        "handle.update(seen)",
        "!echo {seen}",
        "print(In)",
        "print(open('work.ipynb').read())",
    ],
)
def test_what_a_hidden_test_passed_in_is_never_shown(bench, leak):
    spy = SPY.format("list(seen)") + "\nhandle = display('early', display_id=True)"
    outcome = bench.grade(COURSE, {TRIPLE: spy, LATER: leak})
    assert SECRET in str(outcome.cells["first"]["outputs"])
    assert "two gave [1, 2, 2]" in outcome.result.verdicts["visible"].detail
    assert SECRET not in all_that_is_shown(outcome)


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (WRONG, "Try a large number."),
        ("def triple(n):\n    return 3 * n or 1", "What about zero?"),
        (RIGHT, ""),
    ],
)
def test_the_hint_is_that_of_the_line_that_failed(bench, answer, hint):
    assert bench.grade(COURSE, {TRIPLE: answer}).result.verdicts["first"].hint == hint


def test_a_figure_after_a_hidden_test_is_drawn_with_all_that_sticks_out(bench):
    def width(extra):
        return picture(
            bench.grade(COURSE, {LATER: f"plt.plot([1, 2], label='a')\n{extra};"}).cells[LATER]
        ).width

    plain = width("None")
    assert 540 < plain < 600
    assert width("plt.legend(loc=(1.1, 0))") > plain + 80
    assert width("plt.legend(loc=(2, 0))") > plain + 500


def test_a_known_figure_spares_the_second_run_and_one_that_holds_a_secret_does_not(bench, monkeypatch):
    sessions, open_session = [], notebook.open_session
    monkeypatch.setattr(notebook, "open_session", lambda *given: sessions.append(1) or open_session(*given))

    def drawn(source):
        sessions.clear()
        outcome = bench.grade(COURSE, {TRIPLE: SPY.format("3 * n"), LATER: source})
        return picture(outcome.cells[LATER]).tobytes(), len(sessions)

    honest = "plt.bar([0], [1]);"
    (first, runs), _, again = drawn(honest), drawn(honest), drawn(honest)
    assert runs == 2
    assert again == (first, 1)
    assert drawn("plt.bar([0], [max(seen)]);") == (first, 2)


def test_a_stopped_cell_keeps_its_saved_output_with_a_label(bench):
    saved = [{"output_type": "display_data", "data": {"text/html": "<b>0.93</b><script>x</script>"}}]
    cell = bench.grade(COURSE, {LATER: "import os\nos._exit(1)"}, outputs=saved).cells[LATER]
    label, output = shown(cell)
    assert cell["metadata"]["grader"]["not_rerun"]
    assert "Not rerun" in label["text"]
    assert output["data"] == {"text/html": "<b>0.93</b>"}


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("display({'application/vnd.plotly.v1+json': {}}, raw=True)", "Plotly"),
        (
            "display({'application/vnd.jupyter.widget-view+json': {}, 'text/plain': 'Box()'}, raw=True)",
            "widget",
        ),
    ],
)
def test_what_needs_a_script_leaves_a_note(bench, source, named):
    (output,) = shown(bench.grade(COURSE, {LATER: source}).cells[LATER])
    assert named in output["data"]["text/plain"]


def test_displays_are_updated_and_cleared_as_in_jupyter(bench):
    source = (
        "from IPython.display import clear_output\nprint('gone')\nclear_output(wait=True)\n"
        "display('old', display_id=True).update('new')\nclear_output(wait=True)"
    )
    (output,) = shown(bench.grade(COURSE, {TRIPLE: source}).cells[TRIPLE])
    assert output["data"] == {"text/plain": "'new'"}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [("def triple(n):\n    3 * n", "returned None"), ("def triple(n):\n    return n", None)],
)
def test_a_missing_return_is_pointed_out(bench, answer, cause):
    detail = bench.grade(COURSE, {TRIPLE: answer}).result.verdicts["first"].detail
    assert ("returned None" in detail) == bool(cause)
