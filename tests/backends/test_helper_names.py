"""Generated code carries helpers from several topics, so their names must differ."""

import re
from collections import Counter

import pytest
from backends.running import BACKENDS

from translator.backends import helpers


@pytest.mark.parametrize("library", BACKENDS)
def test_no_topic_hides_a_helper_of_another(library):
    names = Counter(
        name
        for topic in helpers._TOPICS
        for libraries, source in topic.SOURCES.items()
        if library in libraries.split()
        for name in re.findall(r"^(?:def |class |)(_\w+)", source, re.MULTILINE)
    )
    assert names.keys() == helpers.helpers_of(library).keys()
    assert [name for name, count in names.items() if count > 1] == []
