import pickle

import pytest
from attrs.exceptions import FrozenInstanceError

from weakestlink.bulk import maker
from weakestlink.rules.conditions import Interval


def test_a_made_value_is_the_frozen_one_that_its_class_gives():
    made, built = maker(Interval)("x", 1.0, None, True), Interval("x", 1.0, None, True)
    assert type(made) is Interval
    assert made == built == pickle.loads(pickle.dumps(made))
    assert hash(made) == hash(built)
    with pytest.raises(FrozenInstanceError):
        made.low = 2.0
