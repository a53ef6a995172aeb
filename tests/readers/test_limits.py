"""What is refused before the parser sees it."""

import pytest

from sitegraph.errors import PageError
from sitegraph.readers.html.limits import check_limits


@pytest.mark.parametrize("unit", ["<div>", "<div/>", "<div></x>"])
def test_deep_nesting_is_refused_however_it_is_written(unit):
    with pytest.raises(PageError, match="nested"):
        check_limits(unit * 60_000)


def test_a_huge_page_that_is_flat_passes():
    assert check_limits(f"<svg>{'<path/>' * 5000}</svg>{'<p><b>x</b><br/><svg/><li>y' * 30_000}") is None
