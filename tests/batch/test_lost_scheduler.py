"""The scheduler may die just as a result is fetched. Killing a real one hits that moment only by chance."""

from unittest.mock import MagicMock

import pytest
from distributed.comm.core import CommClosedError

from qedopt.batch.cluster import _share_out
from qedopt.ir.errors import InputError


@pytest.mark.parametrize(
    ("failure", "message"),
    [(CommClosedError("reset"), "the Dask scheduler is gone"), (ImportError("qedopt"), "cannot do the work: qedopt")],
)
def test_a_failed_fetch_names_its_cause(monkeypatch, failure, message):
    client = MagicMock(status="running")
    client.nthreads.return_value = {"worker": 1}
    future = client.submit.return_value
    future.result.side_effect = failure
    finished = MagicMock()
    finished.__next__.return_value = future
    monkeypatch.setattr("distributed.as_completed", lambda loop: finished)
    with pytest.raises(InputError, match=message):
        list(_share_out(client, iter([([], None)]), "scheduler"))
