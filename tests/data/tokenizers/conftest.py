import pytest

import srl_syntax


@pytest.fixture(scope="package")
def predictor():
    return srl_syntax.load("en-small")
