PYTHON ?= python3

# Many tests start a process, each of which would otherwise compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint test-slow

demo: .venv/base
	.venv/bin/fieldmem demo

# The workers fill the cores already, and BLAS's own threads would only spin.
test: .venv/dev
	OPENBLAS_NUM_THREADS=1 .venv/bin/pytest -n 3 --dist worksteal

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

# For this many packages pip takes three minutes, and uv a few seconds.
.venv/dev: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet uv
	.venv/bin/uv pip install --quiet --python .venv -e ".[dev]"
	touch $@ .venv/base
