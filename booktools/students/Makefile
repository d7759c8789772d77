PYTHON ?= python3

.PHONY: lab

lab: .venv/.installed
	.venv/bin/python desk.py notebooks work
	.venv/bin/jupyter lab work

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install -e . jupyterlab
	touch $@
