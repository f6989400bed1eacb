PYTHON ?= python3

.PHONY: demo test lint test-slow

demo: .venv/base
	.venv/bin/fieldmem demo

test: .venv/dev
	.venv/bin/pytest -n 3 --dist worksteal

lint: .venv/dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# Needs torch, and downloads further models.
test-slow: .venv/dev
	.venv/bin/pip install -e ".[sentence-transformers]"
	.venv/bin/pytest -m slow

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet -e ".[dev]"
	touch $@ .venv/base
