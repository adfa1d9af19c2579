import re

from cursord.api.errors import Code
from cursord.generated.cursord.v1 import control_pb2
from tests.daemon import reference


def names_under(heading):
    section = reference.PAGE.read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return set(re.findall(r"(?m)^\| `(\w+)` \| \S", section))


def test_the_generated_part_is_current():
    assert reference.PAGE.read_text() == reference.page(), "run `python -m tests.daemon.reference`"


def test_every_event_and_error_code_is_explained():
    kinds = control_pb2.Event.DESCRIPTOR.oneofs_by_name["kind"].fields
    assert names_under("Events") == {field.json_name for field in kinds}
    assert names_under("Error codes") == set(Code)
