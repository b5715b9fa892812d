from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

# Hypothesis also draws on constants in the project code that is imported, so one test would change another's examples.
assert callable(providers._get_local_constants)
providers._get_local_constants = lambda: providers._local_constants


def seeded(examples):
    """The same examples on every run, however slow the machine."""
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
