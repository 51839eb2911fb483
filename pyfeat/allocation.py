"""The cores and the memory that this process may take."""

import os
import resource
from collections.abc import Iterator
from pathlib import Path


def usable_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return min(cores, allocated_cores() or cores)


def allocated_cores() -> int:
    """Of a batch job, which not every cluster binds to them; 0 outside one."""
    return _number("SLURM_CPUS_ON_NODE") or _number("NSLOTS")


def _number(variable: str) -> int:
    return int(text) if (text := os.environ.get(variable, "")).isdecimal() else 0


def free_host_bytes() -> int:
    import psutil  # not needed for most predictions

    limits = [int(psutil.virtual_memory().available), *cgroup_limits()]
    if megabytes := _number("SLURM_MEM_PER_NODE"):
        limits.append(megabytes << 20)
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    if address_space != resource.RLIM_INFINITY:
        limits.append(address_space - psutil.Process().memory_info().vms)
    return min(limits)


def cgroup_limits(
    membership: Path = Path("/proc/self/cgroup"), mount: Path = Path("/sys/fs/cgroup")
) -> Iterator[int]:
    """The limits of a container or a batch job, which the machine's free memory does not show."""
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            limit = mount / controllers / level / name
            if limit.exists() and (text := limit.read_text().strip()).isdigit():
                yield int(text)
