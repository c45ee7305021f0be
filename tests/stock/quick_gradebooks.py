"""A pytest plugin: nbgrader starts `alembic` for every new gradebook, only to learn the same version again."""

from functools import cache

from nbgrader import api

api.get_alembic_version = cache(api.get_alembic_version)
