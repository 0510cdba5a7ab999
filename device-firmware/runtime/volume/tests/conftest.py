import pytest

from .harness import Volume


@pytest.fixture
def volume(tmp_path):
    with Volume(tmp_path / "app") as volume:
        yield volume.mount()
