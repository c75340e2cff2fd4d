# make, make demo, make test, make install, make deb, make wheel, make bench, make lint, make fuzz,
# make clean. Meson does the building.
#
# On Debian and Ubuntu each target first installs the packages that it lacks. APT=no turns that off.
# CUDA kernels are built if nvcc is on the PATH. OPTIONS goes to Meson when it sets up $(BUILD).

BUILD ?= build
PREFIX ?= /usr/local
APT ?= yes
# The system's Python is the one that sees the packages below.
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 1200
# The compute capability of this machine's oldest NVIDIA card, such as 86, or none.
GPU_CARD ?= $(or $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
	sed -n 's/^\([0-9]*\)\.\([0-9]\)$$/\1\2/p' | sort -n | head -n 1),none)
FEATURES = ffmpeg vips libraw calibrate import viewer gstreamer

PACKAGES_build = gcc g++ libc6-dev meson ninja-build pkg-config python3 \
	libavcodec-dev libavdevice-dev libavfilter-dev libavformat-dev libavutil-dev libswresample-dev \
	libswscale-dev libffmpeg-nvenc-dev libvips-dev libtiff-dev liblcms2-dev libxml2-dev zlib1g-dev \
	libjpeg-dev libopenexr-dev libjansson-dev libyaml-dev libpng-dev \
	libraw-dev libcminpack-dev libsdl2-dev libgl-dev \
	libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
PACKAGES_deb = $(PACKAGES_build) dpkg-dev
PACKAGES_wheel = gcc libc6-dev ninja-build pkg-config python3-venv libxml2-dev libjansson-dev \
	libyaml-dev libpng-dev libcminpack-dev
PACKAGES_demo = $(PACKAGES_build) ffmpeg python3-numpy python3-opencv
PACKAGES_test = $(PACKAGES_demo) libcmocka-dev python3-pytest python3-pytest-xdist \
	pocl-opencl-icd ocl-icd-opencl-dev opencl-c-headers hugin-tools enblend imagemagick \
	libimage-exiftool-perl libraw-bin libvips-tools locales parallel xvfb xauth xdotool libgl1-mesa-dri \
	chromium gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good \
	python3-gi python3-gst-1.0 gir1.2-gst-plugins-base-1.0 python3-venv git ccache iproute2
PACKAGES_bench = $(PACKAGES_test) libyuv-dev time enfuse
PACKAGES_peers = python3-pip python3-scipy
PACKAGES_lint = $(PACKAGES_bench) clang-format clang-tidy flake8 mypy
PACKAGES_fuzz = $(PACKAGES_build) clang libclang-rt-dev
PACKAGES_ci = $(PACKAGES_lint) \
	$(if $(filter x86_64,$(shell uname -m)),qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

export WEFT_BUILD = $(abspath $(BUILD))
SETUP = meson setup $(BUILD) $(FEATURES:%=-D%=enabled) $(OPTIONS)
NINJA = ninja -C $(BUILD) -j$(JOBS)
# The copies of earlier releases are frozen, so no linter reads them.
C_FILES = $(shell git ls-files '*.c' '*.h' '*.gpu' '*.cu' ':!tests/releases/*/*')

.PHONY: setup all demo install deb wheel test bench fuzz clean
.PHONY: lint lint-format lint-tidy lint-python lint-types
.NOTPARALLEL:

all: setup
	$(NINJA)

# Where `make demo` or `make test` sets up the folder, it compiles one GPU generation.
demo test: ONE_GENERATION = -Dgpu_card=$(GPU_CARD)
setup: packages-build
	@test -f $(BUILD)/build.ninja || $(SETUP) $(ONE_GENERATION)
	@$(NINJA) build.ninja >/dev/null

DEMO = $(BUILD)/demo
demo: packages-demo setup
	$(NINJA) programs
	@mkdir -p $(DEMO)
	$(PYTHON) bench/landscape.py $(DEMO)/landscape.png
	$(PYTHON) bench/rigsim.py make $(DEMO)/landscape.png $(DEMO) --frames 60 --balls 6 --distance 8 \
		--exposure 0.4 --noise 1
	$(BUILD)/weft stitch --rig $(DEMO)/rig.pto $(DEMO)/cam?.mp4 -o $(DEMO)/panorama.mp4
	@echo "Six cameras are now one video. Look round in it: $(BUILD)/weft view $(DEMO)/panorama.mp4"

# What is installed may run on any card, so it gets every generation.
install: setup
	meson configure $(BUILD) -Dgpu_card= --libdir=lib \
		--prefix="$(if $(filter /%,$(firstword $(PREFIX))),,$(CURDIR)/)$(PREFIX)"
	$(NINJA)
	meson install -C $(BUILD) --quiet
	@[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ldconfig

deb: packages-deb setup
	meson configure $(BUILD) -Dgpu_card= --libdir=lib --prefix=/usr
	$(NINJA)
	packaging/deb.sh $(BUILD)

wheel: packages-wheel
	$(PYTHON) packaging/make_wheel.py $(BUILD) $(OPTIONS)

test: packages-test all
	@status=0; \
	meson test -C $(BUILD) --no-rebuild --print-errorlogs $(MESON_TEST_ARGS) || status=1; \
	$(PYTHON) -m pytest -q -n $(JOBS) --junitxml=$(BUILD)/pytest.xml $(PYTEST_ARGS) || status=1; \
	exit $$status

bench: packages-bench packages-peers all
	$(PYTHON) bench/run.py $(ONLY)

lint: lint-format lint-tidy lint-python lint-types
lint-format: packages-lint
	@clang-format --dry-run -Werror $(C_FILES)
lint-tidy: packages-lint all
	@printf '%s\n' $(filter-out examples/cuda_memory.c,$(filter %.c,$(C_FILES))) | xargs -P$(JOBS) -n8 clang-tidy --quiet -p $(BUILD)
lint-python: packages-lint
	$(PYTHON) -m flake8
lint-types: packages-lint
	$(PYTHON) -m mypy

fuzz: packages-fuzz
	tools/fuzz.sh $(BUILD)-fuzz $(FUZZ_SECONDS) $(ONLY)

clean:
	rm -rf $(BUILD)

# Meson remembers which optional libraries it did not find, so new packages mean a new setup.
packages-%:
	@if [ "$(APT)" = yes ] && command -v apt-get >/dev/null && \
	    dpkg-query -W -f '$${db:Status-Status}\n' $(PACKAGES_$*) 2>&1 | grep -qvx installed; then \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update && $$sudo env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y --no-install-recommends $(PACKAGES_$*) && \
		{ test ! -f $(BUILD)/build.ninja || $(SETUP) --reconfigure; }; \
	fi
