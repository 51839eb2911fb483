from pyfeat.allocation import cgroup_limits, free_host_bytes, usable_cores


def test_a_batch_jobs_limit_is_found_in_both_cgroup_layouts(tmp_path):
    limits = {
        "slurm/job/memory.max": "4000",
        "slurm/job/step/memory.max": "max",
        "memory/old/memory.limit_in_bytes": "3000",
    }
    for name, text in limits.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    (tmp_path / "cgroup").write_text("5:cpu:/other\n4:memory:/old\n0::/slurm/job/step\n")
    assert sorted(cgroup_limits(tmp_path / "cgroup", tmp_path)) == [3000, 4000]


def test_a_batch_job_keeps_to_its_allocation_where_nothing_binds_it(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "100")
    assert (usable_cores(), free_host_bytes()) == (1, 100 << 20)
