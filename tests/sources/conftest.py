import pytest


@pytest.fixture(autouse=True)
def _no_cluster_unless_asked(monkeypatch):
    monkeypatch.setattr("yelpfe.engine.session.SMALL_JOB_TASKS", 10**9)
