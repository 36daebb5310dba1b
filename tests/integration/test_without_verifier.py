"""While the verifier is down she still talks, quotes instead of answering, and learns afterwards."""

import pytest
from click.testing import CliRunner

from novaberg_app.cli import doctor
from novaberg_app.nlp.verifier_files import verifier_folder
from novaberg_app.settings import Settings
from tests.support.memory import values
from tests.support.stack import STEADY, Stack


@pytest.fixture
def damaged(tmp_path):
    """A cache in which the verifier's folder is empty."""
    whole, broken = verifier_folder(Settings.from_env().cache), verifier_folder(tmp_path)
    broken.mkdir(parents=True)
    for other in set(whole.parents[1].iterdir()) - {whole.parent}:
        (broken.parents[1] / other.name).symlink_to(other)
    return whole, broken


def test_learning_waits_and_resumes_and_a_question_gets_the_dated_quote(servers, tmp_path, damaged):
    whole, broken = damaged
    with Stack(servers, STEADY, cache=tmp_path) as stack:
        user = stack.new_user()
        assert user.chat("I live in Bonn.", sent_at="2024-01-01T12:00:00")["reply"]
        assert user.chat("Where do I live?")["reply"].endswith("1 January 2024: “I live in Bonn.”")
        assert (values(user), len(stack.model.plain_calls)) == ([], 1)
        report = CliRunner().invoke(doctor.command, env=stack.variables).output
        assert f"Delete {broken}. Until then learning waits" in report

        for file in whole.iterdir():
            (broken / file.name).symlink_to(file)
        user.settle()
        assert (values(user), user.items("/jobs")) == (["Bonn"], [])
