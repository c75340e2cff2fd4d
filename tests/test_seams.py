"""The seam finder against numpy and a plain Dijkstra, and seams on video."""

import heapq
import itertools
from pathlib import Path

import cv2
import numpy as np
import pytest
import rigsim
import ring
import shots
from filming import film, project
from harness import weft
from library import Device
from numpy.testing import assert_array_equal
from seam_library import NONE, Seams


@pytest.fixture
def cpu():
    with Device("cpu") as device:
        yield device


def noisy(random, width, height, is_round=False):
    picture = random.integers(90, 130, (height, width, 4), np.uint8)
    y, x = np.indices((height, width)) + 0.5
    radius = np.hypot(2 * x / width - 1, 2 * y / height - 1)
    picture[..., 3] = 255 * (radius < (1 if is_round else 2))
    return picture


def random_case(seed, count):
    random = np.random.default_rng(seed)
    size, wrap = [((60, 30), True), ((57, 36), True), ((60, 40), False)][seed % 3]
    return size, wrap, [(noisy(random, *random.integers(26, 44, 2), random.random() < 0.5),
                         int(random.integers(-8, 35)), int(random.integers(-8, 12)))
                        for _ in range(count)]


def on_canvas(size, wrap, layer):
    picture, left, top = layer
    canvas = np.zeros((*size[::-1], 4), int)
    for y, x in np.ndindex(picture.shape[:2]):
        column = (left + x) % size[0] if wrap else left + x
        if 0 <= column < size[0] and 0 <= top + y < size[1] and picture[y, x, 3]:
            canvas[top + y, column] = picture[y, x]
    return canvas


def shifted(values, dx, dy, wrap, fill=0):
    """At each pixel, the value that lies dx to its right and dy below."""
    padded = np.pad(
        np.pad(values, ((0, 0), (9, 9)), **{"mode": "wrap"} if wrap else {"constant_values": fill}),
        ((9, 9), (0, 0)), constant_values=fill)
    return padded[9 + dy:, 9 + dx:][:values.shape[0], :values.shape[1]]


def model_costs(one, other, anyone, wrap, reach):
    """The arithmetic of docs/seams.md, for the steps from each pixel's top-left corner."""
    both = (one[..., 3] > 0) & (other[..., 3] > 0)

    def features(rgba):
        matrix = np.array([[77, 150, 29], [-43, -85, 128], [128, -107, -21]])
        colour = (rgba[..., :3] @ matrix.T + (128, 32895, 32895)) >> 8
        luma = colour[..., 0]
        near = {at: np.where(shifted(both, *at, wrap), shifted(luma, *at, wrap), luma)
                for at in itertools.product((-1, 0, 1), repeat=2)}
        gx, gy = (sum(at[axis] * (2 - abs(at[1 - axis])) * near[at] for at in near)
                  for axis in (0, 1))
        return np.dstack([colour, np.minimum(np.sqrt(gx ** 2 + gy ** 2).astype(int), 255)])

    mismatch = np.where(both, abs(features(one) - features(other)) @ (5, 5, 5, 9), 600)
    height, width = both.shape
    is_sphere = wrap and width == 2 * height
    for dx, dy in (0, 1), (1, 0):
        cost = 8 + sum(shifted(mismatch, away * dx, away * dy, wrap, 600)
                       for away in range(-reach, reach)) // (2 * reach)
        if dy and is_sphere:
            cost = np.maximum(
                cost * np.rint(256 * np.sin(np.pi * np.indices(both.shape)[0] / height)) // 256, 1)
        cost = np.where(anyone & shifted(anyone, -dx, -dy, wrap), cost, 0)
        yield np.where(both | shifted(both, -dx, -dy, wrap), cost, NONE)


def dijkstra(costs, width, wrap, start):
    best, queue = {}, [(0, start)]
    while queue:
        distance, (x, y) = heapq.heappop(queue)
        if (x, y) in best:
            continue
        best[x, y] = distance
        for dx, dy in (1, 0), (0, 1), (-1, 0), (0, -1):
            to = ((x + dx) % width if wrap else x + dx, y + dy)
            if min(to) >= 0:
                column, row = to if dx + dy < 0 else (x, y)
                if (cost := costs[abs(dy)][row, column]) != NONE:
                    heapq.heappush(queue, (distance + int(cost), to))
    return best


def test_every_picture_equals_the_model(device):
    with Device(device) as opened:
        for seed in range(8):
            size, wrap, layers = random_case(seed, 3)
            placed = [on_canvas(size, wrap, layer) for layer in layers]
            covered = np.array([one[..., 3] > 0 for one in placed])
            with Seams(opened, size, wrap, layers, seed + 1) as seams:
                seams.call("refine")
                for (index, mask), count in itertools.product(enumerate(covered), (4, 8)):
                    assert_array_equal(seams.picture("coverage", index), 255 * mask)
                    near = [
                        at for at in itertools.product((-1, 0, 1), repeat=2)
                        if count == 8 or 0 in at]
                    inner = np.all([shifted(mask, *at, wrap) for at in near], axis=0)
                    assert_array_equal(seams.picture("border", index, count), 255 * (mask & ~inner))
                for (one, other), _, _ in seams.lines():
                    wanted = model_costs(placed[one], placed[other], covered.any(0), wrap, seed + 1)
                    for got, steps in zip(seams.costs(one, other), wanted):
                        assert_array_equal(got[:-1, :-1], steps)
                labels = seams.picture("labels")
                assert_array_equal(
                    seams.picture("composite", seams.images),
                    sum(one * (labels == index)[..., None] for index, one in enumerate(placed)))
                weights = np.array([seams.picture("feather", index, 4) for index in range(3)])
                assert_array_equal(weights.sum(0), 255 * covered.any(0))
                assert not weights[~covered].any()


@pytest.mark.parametrize("seed", range(12))
def test_paths_cost_what_dijkstra_finds(cpu, seed):
    size, wrap, layers = random_case(seed, 2)
    random = np.random.default_rng(seed)
    with Seams(cpu, size, wrap, layers) as seams:
        seams.call("refine")
        assert seams.lines()
        costs = seams.costs(0, 1)
        for _, corners, cost in seams.lines():
            best = dijkstra(costs, size[0], wrap, corners[0])
            # Where layers only touch, a seam has no choice.
            assert cost == best[corners[-1]] if corners[-1] in best else cost >= 16000
            for end in random.permutation(list(best))[:5].tolist():
                assert seams.path(0, 1, corners[0], end)[2] == best[tuple(end)]


@pytest.mark.parametrize("seed", range(30))
def test_owners_cover_their_pixels_and_order_changes_no_seam(cpu, seed):
    size, wrap, layers = random_case(seed, 2 + seed % 5)
    covered = np.array([on_canvas(size, wrap, layer)[..., 3] > 0 for layer in layers])
    results = []
    for order in np.arange(len(layers)), np.random.default_rng(seed).permutation(len(layers)):
        with Seams(cpu, size, wrap, [layers[index] for index in order]) as seams:
            before = sum(cost for _, _, cost in seams.lines())
            seams.call("refine")
            assert sum(cost for _, _, cost in seams.lines()) <= before
            labels = seams.picture("labels")
        assert_array_equal(labels != NONE, covered.any(0))
        results.append(np.where(labels == NONE, 0, order[labels % len(layers)]))
        assert np.take_along_axis(covered, results[-1][None], 0)[0][covered.any(0)].all()
    assert_array_equal(*results)


def band(width, height, spots=()):
    picture = np.full((height, width, 4), (100, 100, 100, 255), np.uint8)
    for x, y in spots:
        picture[y - 4:y + 4, x - 4:x + 4, :3] = 220
    return picture


def test_a_junction_leaves_a_subject(cpu):
    layers = [(band(60, 60, [(40, 40)]), 0, 0), (band(60, 60), 20, 0), (band(80, 60), 0, 20)]
    with Seams(cpu, (80, 80), False, layers) as seams:
        assert len(np.unique(seams.picture("labels")[36:44, 36:44])) == 3
        seams.call("refine")
        assert len(np.unique(seams.picture("labels")[36:44, 36:44])) == 1


def test_a_loop_round_a_pole_goes_round_subjects_on_the_join_too(cpu):
    spots = [(4, 30), (116, 30), (60, 30), (90, 30)]
    with Seams(cpu, (120, 60), True, [(band(120, 42, spots), 0, 0),
                                      (band(120, 42), 0, 18)]) as seams:
        seams.call("refine")
        (_, corners, _), = seams.lines()
        assert corners[0] == corners[-1] and {x for x, _ in corners} == set(range(120))
        labels = np.roll(seams.picture("labels"), 8, axis=1)
        assert all(
            np.ptp(labels[26:34, left:left + width]) == 0
            for left, width in [(0, 16), (64, 8), (94, 8)])


def test_a_pin_gets_the_cheapest_seam_through_it_and_can_be_undone(cpu):
    random = np.random.default_rng(5)
    with Seams(cpu, (70, 50), False, [(noisy(random, 50, 40), 0, 0),
                                      (noisy(random, 50, 40), 20, 10)]) as seams:
        seams.call("refine")
        before, ((_, old, _),) = seams.picture("labels"), seams.lines()
        trees = [dijkstra(seams.costs(0, 1), 70, False, end) for end in (old[0], old[-1])]
        exact = 0
        for at in itertools.product((25, 35, 45), (15, 25, 35)):
            seams.pin((0, 1, *at))
            (_, corners, cost), = seams.lines()
            assert at in corners and len(set(corners)) == len(corners)
            assert np.ptp(seams.picture("labels")[at[1] - 1:at[1] + 1, at[0] - 1:at[0] + 1]) == 1
            exact += cost == trees[0][at] + trees[1][at]
        assert exact >= 3
        seams.pin((1, 0, 25, 15), (0, 1, 45, 35))
        assert {(25, 15), (45, 35)} <= set(seams.lines()[0][1])
        seams.pin()
        assert_array_equal(seams.picture("labels"), before)


def labels_after(folder, frames, *words):
    weft("stitch", folder / "rig.pto", *sorted(folder.glob("cam?.mp4")), "--frames", frames, *words,
         "--dump", folder, "-o", "/dev/null")
    return ring.read(folder / "labels.png")


@pytest.mark.parametrize("layout", ["dual", "cube6"])
@pytest.mark.slow
def test_moving_subjects_are_not_cut_and_nothing_flickers(tmp_path, layout):
    folder = film(tmp_path, layout, 1024, 24, 6, 4, noise=2, seed=3)
    scores = {}
    for seam in ("auto", "centre"):
        weft("stitch", folder / "rig.pto", *sorted(folder.glob("cam?.mp4")), "--seam", seam,
             "--codec", "ffv1", "-o", folder / "out.mkv")
        scores[seam] = rigsim.score(folder, folder / "out.mkv")
    assert scores["auto"]["cut"] <= 0.05 < scores["centre"]["cut"]
    assert scores["auto"]["flicker"] <= 10


@pytest.mark.slow
def test_noise_moves_no_seam_and_nor_does_a_darker_camera(tmp_path):
    folder = film(tmp_path / "noisy", "cube6", 768, 50, distance=4, noise=4)
    first = labels_after(folder, 1)
    assert_array_equal(labels_after(folder, 50), first)
    assert (labels_after(folder, 1, "--seam", "centre") != first).any()
    results = []
    for gain in (1, 0.5 ** (1 / 2.2)):
        ring.write(folder / "cam2.png", np.uint8(np.rint(ring.read(folder / "cam2.png") * gain)))
        weft("stitch", folder / "rig.pto", "--dump", folder, "-o", "/dev/null")
        results.append(ring.read(folder / "labels.png"))
    assert (results[0] != results[1]).mean() < 0.01


def test_a_seam_makes_way_in_time_and_then_stays(panorama):
    scene = cv2.resize(panorama, (1024, 512))
    frames = np.array([[np.roll(scene, 64 - start, axis=1)[:, :640] for _ in range(70)]
                       for start in (0, 512)])
    for frame, camera in itertools.product(range(36), (0, 1)):
        cv2.circle(frames[camera, frame], (380 + 8 * frame + 8 * camera + 64 - 512 * camera, 256),
                   14, (0, 0, 255), -1)
    for name, video in zip("ab", frames):
        Path(f"{name}.raw").write_bytes(video.tobytes())

    def after(count, *words):
        made = weft("stitch", "rig.pto", "--raw", "bgr24:640x512", "a.raw", "b.raw", "--width",
                    1024, "--frames", count, *words, "--dump", ".", "-o", "-").stdout
        return ring.read("labels.png"), np.frombuffer(made, np.uint8).reshape(-1, 512, 1024, 3)

    (first, _), (passed, _), (last, video) = after(1), after(40), after(70)
    assert (passed != first).any() and np.array_equal(passed, last)
    assert np.ptp((video[:36, ..., 1] < 30).sum((1, 2))) <= 12
    assert_array_equal(after(40, "--seam", "hold")[0], first)
    assert {"layer0", "coverage", "borders", "cost", "labels", "feather1", "seams"} <= {
        path.stem for path in Path().glob("*.png")}


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_vehicle_stays_whole_while_the_road_rushes_past(panorama, mirror):
    """Only one camera sees the hood. The road is plain behind it, and rough beside it."""
    road = cv2.resize(np.random.default_rng(1).integers(60, 200, (32, 64), np.uint8), (512, 256))
    road[:, 192:264] = 130
    road = np.dstack([road] * 3)
    frames = np.array([[np.roll(road, (5 * frame + shift, 32 - start), (0, 1))[:, :320]
                        for frame in range(12)] for start, shift in ((0, 0), (256, 2))])
    frames[0, :, 100:160, 200:304] = 40, 20, 220
    for name, video in zip("ab", frames[::mirror, :, :, ::mirror]):
        Path(f"{name}.raw").write_bytes(video.tobytes())
    made = weft("stitch", "rig.pto", "--raw", "bgr24:320x256", "a.raw", "b.raw", "--width", 512,
                "--blend", "none", "--exposure", "none", "-o", "-").stdout
    hood = np.frombuffer(made, np.uint8).reshape(12, 256, 512, 3)[..., 1] < 40
    assert hood.sum((1, 2)).min() >= 0.98 * 60 * 104


def test_each_of_four_wide_fisheyes_keeps_what_it_faces(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sphere, poses = shots.sphere(512), [(0, 0), (91, 2), (180, -1), (268, 1)]
    views = [shots.camera((*pose, 0), shots.CIRCULAR, 220, (256, 256)) for pose in poses]
    rig = project([(f"f2 v220 y{yaw} p{pitch} S0,256,0,256", shots.take(sphere, view, 4))
                   for (yaw, pitch), view in zip(poses, views)])
    weft("stitch", rig, "--dump", ".", "-o", "/dev/null")
    labels = ring.read("labels.png")
    shares = np.unique(labels, return_counts=True)[1] / labels.size
    assert len(shares) == 4 and shares.min() > 0.15
