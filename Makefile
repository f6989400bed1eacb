PYTHON ?= python3

.PHONY: demo test lint test-slow

demo: .venv/base
	.venv/bin/fieldmem demo

# Many tests start a process, which would compile the package anew where Python is told to keep no bytecode.
test: .venv/dev
	.venv/bin/python -m compileall -q fieldmem_core fieldmem_langchain fieldmem_llamaindex benchmarks
	.venv/bin/pytest -n 3 --dist worksteal

lint: .venv/dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings

# Needs torch, and downloads further models.
test-slow: .venv/dev
	.venv/bin/pip install -e ".[sentence-transformers]" onnx
	.venv/bin/pytest -m slow

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet -e ".[dev]"
	touch $@ .venv/base
