"""Each test of a page runs in both browsers, which are started once."""

from collections.abc import Iterator
from contextlib import ExitStack

import pytest

from browser import BROWSERS, Browser, started


@pytest.fixture(scope="session")
def browsers() -> Iterator[tuple[ExitStack, dict[str, Browser]]]:
    with ExitStack() as stack:
        yield stack, {}


@pytest.fixture(params=BROWSERS)
def browser(
    request: pytest.FixtureRequest,
    browsers: tuple[ExitStack, dict[str, Browser]],
    tmp_path_factory: pytest.TempPathFactory,
) -> Browser:
    stack, by_name = browsers
    if request.param not in by_name:
        by_name[request.param] = stack.enter_context(started(request.param, tmp_path_factory.mktemp(request.param)))
    return by_name[request.param]
