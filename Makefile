PYTHON ?= python3
BIN := .venv/bin
# Only what is imported gets compiled, which takes a fraction of the time that pip would.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long lint proofs test-verified

demo: .venv/.installed
	$(BIN)/xlcverify demo

test: lint
	$(BIN)/pytest -n auto --dist worksteal

# The slow tests, and the Hypothesis tests again with more examples.
test-long: .venv/.installed
	XLCVERIFY_EXAMPLES=$${XLCVERIFY_EXAMPLES:-150} $(BIN)/pytest -n auto --dist worksteal -m 'long or hypothesis'

# This alone needs Lean, in the version of lean/lean-toolchain. The search also refuses what Audit.lean
# cannot see: an `example` leaves no declaration, and `unsafe` code can swap what gets compiled.
# leanchecker puts every proof to the kernel again.
proofs:
	@command -v lake >/dev/null || { echo "Lean is not on the PATH; see docs/verified.md"; exit 1; }
	! grep -rnE --include='*.lean' --exclude-dir=.lake 'sorry|native_decide|unsafe|\<example\>' lean
	cd lean && lake build && lake env lean Audit.lean && lake env leanchecker Verified

test-verified: proofs .venv/.installed
	$(BIN)/pytest -n auto --dist worksteal -m lean

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
