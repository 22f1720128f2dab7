"""The registry names code, so nothing but a test sees a name that has gone stale."""

import importlib.util
from pkgutil import resolve_name

import pytest

from painscope.analysis.smoke_test import check_model
from painscope.inference.folder import ModelFolder
from painscope.inference.registry import JOBS


@pytest.mark.parametrize("name", JOBS)
def test_a_job_has_its_code_and_its_shipped_model_does_it(name):
    job, shipped = JOBS[name], ModelFolder()
    assert not job.trainer or importlib.util.find_spec(f"painscope.{job.trainer}")
    assert not job.loader or callable(resolve_name(f"painscope.{job.loader}"))
    if job.role and shipped.has(name):
        check_model(name, shipped, name)


def test_every_shipped_model_has_a_job():
    assert set(ModelFolder().names()) <= set(JOBS)
