import psutil
import pytest

from trustgraph.core.errors import InputError
from trustgraph.server import memory
from trustgraph.server.memory import MB, machine_memory, parse_memory, plan_memory


@pytest.fixture
def machine(monkeypatch):
    return lambda megabytes: monkeypatch.setattr(memory, "machine_memory", lambda: megabytes * MB)


@pytest.mark.parametrize(
    ("ram", "total", "heap", "page_cache"),
    [
        (2048, 1024, 384, 128),
        (6000, 1500, 860, 128),
        (8192, 2048, 1024, 512),
        (24576, 6144, 3754, 1878),
        (524288, 131072, 31744, 98816),
    ],
)
def test_the_default_is_a_quarter_of_the_machine(machine, ram, total, heap, page_cache):
    machine(ram)
    plan = plan_memory()
    assert (plan.total_mb, plan.heap_mb, plan.page_cache_mb) == (total, heap, page_cache)
    assert f"-Xmx{heap}m" in plan.java_options()


def test_the_option_beats_the_variable_which_beats_a_kept_choice(machine, monkeypatch):
    machine(16384)
    assert plan_memory(kept_mb=1500).total_mb == 1500
    monkeypatch.setenv("TRUSTGRAPH_SERVER_MEMORY", "2g")
    assert plan_memory(kept_mb=1500).total_mb == 2048
    assert plan_memory(3000, kept_mb=1500).total_mb == 3000


def test_more_than_the_machine_has_is_refused(machine):
    machine(4096)
    with pytest.raises(InputError, match="8,192 MB where there are 4,096 MB"):
        plan_memory(8192)


@pytest.mark.parametrize(("text", "size"), [("4g", 4096), ("1.5 GB", 1536), ("2GiB", 2048), ("1500m", 1500)])
def test_sizes(text, size):
    assert parse_memory(text) == size


@pytest.mark.parametrize("text", ["", "4", "lots", "-2g", "512m", "0g", "9" * 400 + "g", "4g -Dx"])
def test_what_is_no_usable_size_is_refused(text):
    with pytest.raises(InputError, match="such as 4g"):
        parse_memory(text)


@pytest.mark.parametrize(
    ("membership", "limits", "expected"),
    [
        ("0::/", {"memory.max": 700}, 700),
        ("0::/slice/unit", {"slice/memory.max": 500, "slice/unit/memory.max": "max", "other/memory.max": 1}, 500),
        ("5:cpu:/a\n4:memory:/docker/unseen", {"memory/memory.limit_in_bytes": 300}, 300),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096}, None),
        ("0::/", {}, None),
    ],
)
def test_the_tightest_control_group_counts(tmp_path, membership, limits, expected):
    files = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert machine_memory(tmp_path) == (expected or psutil.virtual_memory().total)
