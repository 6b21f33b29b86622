# `make demo`, `make test` and `make package` each install what they lack.

PORT ?= 8000
# Each cargo takes all the cores, instead of looking for a share of these jobs.
unexport MAKEFLAGS MFLAGS
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(CURDIR)/node_modules/.bin:$(PATH)
PYTHON := $(TOOLS)/python/bin/python
PYTHON_TOOLS := $(TOOLS)/python/requirements.txt

# The generator must be the very version of the library that it reads.
WASM_BINDGEN_VERSION := $(shell sed -n '/^name = "wasm-bindgen"$$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)

.PHONY: demo test gpu-check model scales lint lint-rust lint-python native format package tarball wheel crates fuzz site sdk wasm wasm-cpu peer wasm-target wasm-tools test-tools

demo: site
	tsx web-demo/serve.ts $(PORT)

CARGO_TEST := cargo test --release --locked --workspace --exclude ridgeprint-wasm --exclude ridgeprint-python

# Each build leaves a core idle at times, so they run side by side.
test: wasm-target
	$(MAKE) --jobs=3 site native test-tools lint package
	$(CARGO_TEST)
	$(PYTHON) -m pip install -q --force-reinstall --no-deps dist/*.whl
	$(PYTHON) -m pytest -q python/tests
	tsx --test --test-concurrency=2 --test-reporter=spec tests/*.test.ts

native:
	cargo build --release --locked
	$(CARGO_TEST) --no-run

# Holds a GPU to the CPU, and times it.
gpu-check:
	cargo build --release --locked
	rm -rf target/gpu-check
	target/release/ridgeprint synth -o target/gpu-check --fingers 30 --impressions 2
	target/release/ridgeprint gpu-check target/gpu-check $(OPTIONS)

# Trains the shipped networks again from DATA/train, and fits the score's scales to DATA/eval and DATA/photos.
DATA ?= ../shared/data
RUNS ?= runs/recipe
RIDGEPRINT := target/release/ridgeprint
RECIPE := --data $(DATA)/train/minex --minutiae synthetic --echoes 5 --groups 6 --embedding-fingers 0 --resume
model:
	cargo build --release --locked
	$(RIDGEPRINT) train $(RECIPE) --steps 6600 --validate-every 2200 --learning-rate 0.002 -o $(RUNS)/teacher
	$(RIDGEPRINT) distill --teacher $(RUNS)/teacher/model.safetensors $(RECIPE) --steps 7500 --validate-every 2500 --seed 1 -o $(RUNS)/student
	$(RIDGEPRINT) train --from $(RUNS)/student/model.safetensors --data $(DATA)/train/minex --minutiae synthetic \
		--device cpu --steps 0 --seed 4 --embedding-fingers 5000 --resume -o $(RUNS)/refitted
	$(MAKE) scales MODEL=$(RUNS)/refitted/model.safetensors

# Writes MODEL with new scales to RUNS. A fingertip's photos and its prints from a reader are one set.
scales:
	rm -rf $(RUNS)/fingertips && mkdir -p $(RUNS)/fingertips
	cp $(DATA)/photos/fingertips/* $(RUNS)/fingertips
	for print in $(DATA)/photos/contact/*.png; do name=$${print##*/}; cp $$print $(RUNS)/fingertips/$${name%_*}_1$${name##*_}; done
	$(RIDGEPRINT) calibrate $(DATA)/eval/* $(RUNS)/fingertips $(DATA)/photos/hands --model $(MODEL) -o $(RUNS)/$(notdir $(MODEL))

lint-rust: wasm-target
	cargo fmt --all --check
	cargo clippy --locked --target-dir target/lint --workspace --all-targets --all-features -- -D warnings
	cargo clippy --locked --target-dir target/lint --no-default-features -- -D warnings
	cargo clippy --locked --target-dir target/lint -p ridgeprint-wasm -p ridgeprint-baseline --target wasm32-unknown-unknown -- -D warnings

lint-python: $(PYTHON_TOOLS)
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy

lint: lint-rust lint-python site
	prettier --check "**/*.{ts,css,html}"
	eslint --max-warnings 0
	tsc

format: node_modules $(PYTHON_TOOLS)
	$(PYTHON) -m ruff format
	cargo fmt --all
	prettier --log-level warn --write "**/*.{ts,css,html}"

package: tarball wheel

tarball: sdk
	mkdir -p dist
	npm pack --workspace wasm-sdk --pack-destination dist --loglevel warn

# It links no burn, so it builds in a minute or two.
wheel: node_modules $(PYTHON_TOOLS)
	tsx packaging/notices.ts wheel python/ridgeprint/THIRD-PARTY-NOTICES.txt
	rm -f dist/*.whl
	$(TOOLS)/python/bin/maturin build --quiet --release --locked --interpreter $(PYTHON) --out dist

# Writes each crate that can be published to target/package, and builds it from there.
crates:
	cargo package --locked --workspace --exclude ridgeprint-wasm --exclude ridgeprint-decoders --exclude ridgeprint-python $(OPTIONS)

# Coverage-guided fuzzing, from any files in SEEDS. It needs a C++ compiler.
SECONDS ?= 60
COVERAGE := -Cpasses=sancov-module $(addprefix -Cllvm-args=-sanitizer-coverage-,level=4 inline-8bit-counters pc-table trace-compares)
fuzz:
	mkdir -p target/fuzz/corpus
	RUSTFLAGS="$(COVERAGE)" cargo run --release --manifest-path fuzz/Cargo.toml --target host-tuple --target-dir target/fuzz -- \
		-max_total_time=$(SECONDS) -max_len=16384 -timeout=20 -artifact_prefix=target/fuzz/ target/fuzz/corpus tests/fixtures/templates $(SEEDS)

site: sdk
	tsc -p web-demo/offline
	tsx web-demo/build.ts

sdk: wasm node_modules
	npm run build --workspace wasm-sdk --silent
	tsx packaging/notices.ts npm wasm-sdk/dist/THIRD-PARTY-NOTICES.txt

# Panic messages name source files, which would publish the builder's home folder.
CARGO_HOME ?= $(HOME)/.cargo
REMAP := "--remap-path-prefix=$(HOME)=~", "--remap-path-prefix=$(CARGO_HOME)=cargo"
CARGO_WASM := cargo build --locked --profile wasm --target wasm32-unknown-unknown --target-dir target/wasm \
	--config 'target.wasm32-unknown-unknown.rustflags=[$(REMAP)]'

# Builds the crate $(1) for the browser with the options $(3), and writes its bindings to $(2).
define bindings
	$(CARGO_WASM) -p $(1) $(3)
	wasm-bindgen --target web --out-name bindings --out-dir $(2) target/wasm/wasm32-unknown-unknown/wasm/$(subst -,_,$(1)).wasm
endef

# Cargo writes both modules to one file, so they are built in turn.
wasm: wasm-cpu
	$(call bindings,ridgeprint-wasm,wasm-sdk/pkg/webgpu,--features webgpu)

wasm-cpu: wasm-tools
	$(call bindings,ridgeprint-wasm,wasm-sdk/pkg/cpu)
	$(CARGO_WASM) -p ridgeprint-decoders
	cp target/wasm/wasm32-unknown-unknown/wasm/ridgeprint_decoders.wasm wasm-sdk/pkg/decoders.wasm

# NBIS in wasm, for the browser benchmark only.
peer: wasm-tools
	$(call bindings,ridgeprint-baseline,baseline/pkg)

wasm-target:
	@test -d "$$(rustc --print target-libdir --target wasm32-unknown-unknown)" || rustup target add wasm32-unknown-unknown

wasm-tools: wasm-target
	@wasm-bindgen --version 2>/dev/null | grep -qF $(WASM_BINDGEN_VERSION) || \
		cargo install wasm-bindgen-cli --version $(WASM_BINDGEN_VERSION) --bin wasm-bindgen --locked --debug --root $(TOOLS)

# Chromium, Firefox and WebKit for the browser tests, PostgreSQL with pgvector, and a software Vulkan
# driver for the tests of GPU training.
APT := $(if $(filter 0,$(shell id -u)),,sudo) apt-get -q
test-tools:
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || { $(APT) update && $(APT) install -y chromium; }
	@command -v "$${FIREFOX:-firefox-esr}" >/dev/null || command -v firefox >/dev/null || \
		{ $(APT) update && $(APT) install -y firefox-esr; }
	@command -v "$${WEBKIT_DRIVER:-WebKitWebDriver}" >/dev/null && command -v "$${XVFB:-Xvfb}" >/dev/null || \
		{ $(APT) update && $(APT) install -y --no-install-recommends webkit2gtk-driver xvfb; }
	@test -d "$${POSTGRES_BIN:-$(TOOLS)/postgres/bin}" || ! command -v micromamba >/dev/null || \
		micromamba create -q -y -p $(TOOLS)/postgres -c conda-forge postgresql pgvector
	@! command -v apt-get >/dev/null || dpkg -s mesa-vulkan-drivers >/dev/null 2>&1 || \
		{ $(APT) update && $(APT) install -y mesa-vulkan-drivers; }

$(PYTHON_TOOLS): python/requirements.txt
	python3 -c "import ensurepip" 2>/dev/null || { $(APT) update && $(APT) install -y python3-venv; }
	python3 -m venv --clear $(TOOLS)/python
	$(PYTHON) -m pip install -q --disable-pip-version-check -r $<
	cp $< $@

node_modules: package-lock.json
	npm ci
	touch $@
