"""Drafting on a real Ray cluster of two workers, on loopback."""

import os
import shutil
import socket
from dataclasses import replace

import pytest

from bot.demo import SAMPLES
from model.drafting import cluster
from model.drafting.cluster import ClusterDrafter
from model.drafting.manifest import SHIPPED
from model.errors import ModelError
from tests.fakes import ROOT, question, samples

QUICK_TO_NOTICE = {"health_check_period_ms": 500, "health_check_failure_threshold": 3}


@pytest.fixture(scope="module")
def two_workers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on Linux too: loopback only
        import ray
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER
        # Even with the dashboard and usage statistics off, this server asks cloud metadata
        # addresses where it is, and tells Ray's makers that statistics are off.
        patch.setattr(node.Node, "start_api_server", lambda *_, **__: None)
        small = {"node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}
        small |= {"num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False}
        machines = Cluster()
        try:
            machines.add_node(num_cpus=0, _system_config=QUICK_TO_NOTICE, **small)
            for _ in range(2):
                machines.add_node(num_cpus=1, **small)
            yield machines
        finally:
            ray.shutdown()
            machines.shutdown()


def comparable(drafted):
    return [
        (asked, replace(made, milliseconds=0, vector=made.error or made.vector.tolist()))
        for asked, made in drafted
    ]


def test_output_equals_a_local_runs_though_a_worker_is_killed(
    two_workers, drafter, monkeypatch, capfd
):
    monkeypatch.setattr(cluster, "CPU_TASK", 8)
    questions = [*samples() * 3, question(1, title="x" * 2000)]
    remote = ClusterDrafter(two_workers.address)
    assert (remote.version, remote.copies) == (drafter.version, 2)
    drafting = remote.suggest(questions)
    first = next(drafting)
    two_workers.remove_node(next(iter(two_workers.worker_nodes)), allow_graceful=False)
    assert comparable([first, *drafting]) == comparable(drafter.suggest(questions))
    assert not capfd.readouterr().out  # which carries the JSON


def test_suggest_and_replay_print_what_a_local_run_does(two_workers, bot):
    for command in ("suggest", "replay"):
        remote = bot(command, SAMPLES, "--json", "--ray", two_workers.address)
        assert remote.rows == bot(command, SAMPLES, "--json").rows


def test_a_task_that_kills_every_worker_ends_the_run(two_workers, monkeypatch):
    class Fatal:
        def __reduce__(self):
            return os._exit, (1,)

    monkeypatch.setattr(cluster, "RETRIES", 1)
    with pytest.raises(ModelError, match="workers died 2 times"):
        list(ClusterDrafter(two_workers.address).suggest([Fatal()]))


def test_what_the_cluster_lacks_is_named(two_workers, tmp_path):
    with pytest.raises(ModelError, match="has no GPU"):
        ClusterDrafter(two_workers.address, device="cuda")
    shutil.copy(SHIPPED / "model.json", tmp_path)
    remote = ClusterDrafter(two_workers.address, tmp_path)
    with pytest.raises(ModelError, match="bot model get"):
        remote.suggest([], style="short")
    with pytest.raises(ModelError, match="cluster's machine .*weights.safetensors is damaged"):
        list(remote.suggest([question(1)]))


def test_a_missing_cluster_or_extra_is_named(monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"cannot reach a Ray cluster at {address}"):
            ClusterDrafter(address)
    with pytest.raises(ModelError, match="HOST:PORT"):
        ClusterDrafter("127.0.0.1")
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match="cluster extra"):
        ClusterDrafter(address)
