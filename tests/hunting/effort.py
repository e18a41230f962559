"""How hard the hunt looks. HUNT multiplies every count, and HUNT_SEED picks other inputs."""

import os

import hypothesis

EFFORT = float(os.environ.get("HUNT", "1"))
SEED = int(os.environ.get("HUNT_SEED", "0"))


def scaled(count):
    return max(1, round(count * EFFORT))


def examples(count):
    """Settings for a property: the same examples on every run, and no clock."""
    settings = hypothesis.settings(
        max_examples=scaled(count),
        deadline=None,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    return lambda test: hypothesis.seed(SEED)(settings(test))
