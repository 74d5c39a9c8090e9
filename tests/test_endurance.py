from model.writer import store
from tests.tiny_writer import install_tiny_writer
from tests.tools import soak


def test_nothing_is_lost_to_kill_9(tmp_path):
    install_tiny_writer(store.models_folder())
    found = soak.kills(str(tmp_path), rounds=8, seed=1, a_round=4)
    assert found["questions"] == found["read by the writer"] == 32
    assert found["messages"] > 30 and found["verdicts"] and found["of the writer alone"]


def test_a_simulated_day_stays_within_the_keyless_quota(tmp_path):
    assert soak.week(tmp_path, days=1, real_every=100)["logged"] == 6000
