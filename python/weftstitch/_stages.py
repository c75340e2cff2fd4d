"""The stages that stand alone.

Each returns `out`, or a new array of its input's kind. The device is by default where the arrays
lie.
"""

from collections.abc import Callable, Iterable, Sequence
from ctypes import byref, c_int
from typing import Any

from . import _structs
from ._arguments import choice, field, flag, integer, items, refusal
from ._device import borrowed_device
from ._errors import ArgumentError
from ._formats import PATTERNS, Family, family_of
from ._library import call, defaults, lib
from ._pictures import Frame, card_of, frames_of, output_for, picture_of
from ._plan import Plan, stitch_params

METHODS = ("ahd", "bilinear", "fine")
ALPHA_RULES = ("weighted", "plain", "mask", "strict")
STAGES = ("edges", "blur", "gray")
BORDERS = ("clamp", "zero", "wrap")
MAX_SCALE_FACTOR = 64

# It takes the source's image, and describes the target's.
Describe = Callable[[_structs.Image], _structs.Image]


def run_filter(function: Any, arguments: tuple[object, ...], describe: Describe, frame: Any,
               name: str, family: Family, out: Any, device: object, threads: object) -> Any:
    with borrowed_device(device, card_of([frame, out]), threads) as opened:
        source = picture_of(frame, family, name, opened.stream)
        array, target = output_for(describe(source.image), out, source.planes[0].backend, [source],
                                   opened.stream)
        opened.run([source, target], function, opened.handle, byref(source.image),
                   byref(target.image), *arguments)
    return array


def demosaic(mosaic: Frame, pattern: str, *, method: str = "ahd", bits: int | None = None,
             out: Frame | None = None, device: str | None = None,
             threads: int | None = None) -> Any:
    """Turns a Bayer mosaic into RGB of the same type, and keeps each measured sample.

    Args:
        pattern: The top left 2x2 block: "rggb", "bggr", "grbg" or "gbrg". Rows that are packed as
            MIPI has them take a format's name, such as "bayer_rggb10p", and give uint16.
        method: "ahd", "bilinear" or "fine".
        bits: The significant bits, such as 12 in uint16. White is then scaled to 65535.
    """
    if not isinstance(pattern, str) or not pattern.lower().startswith((*PATTERNS, "bayer_")):
        raise refusal("pattern", "one of " + ", ".join(map(repr, PATTERNS)), pattern)
    params = defaults(_structs.DemosaicParams, lib.weft_demosaic_defaults)
    params.method = choice(method, METHODS, "method")

    def describe(source: _structs.Image) -> _structs.Image:
        target = _structs.Image()
        call(lib.weft_demosaic_describe, byref(source), byref(params), byref(target))
        return target

    return run_filter(lib.weft_demosaic, (byref(params),), describe, mosaic, "mosaic",
                      family_of(pattern, bits, name="pattern"), out, device, threads)


def scale_params(alpha: object, wrap: object = False) -> Any:
    params = defaults(_structs.ScaleParams, lib.weft_scale_defaults)
    params.alpha, params.wrap = choice(alpha, ALPHA_RULES, "alpha"), flag(wrap, "wrap")
    return byref(params)


def resized(side: Callable[[int], int]) -> Describe:
    return lambda source: _structs.Image(source.format, tuple(map(side, source.size)))


def scale_down(image: Frame, factor: int = 2, *, format: str = "rgb", alpha: str = "weighted",
               out: Frame | None = None, device: str | None = None,
               threads: int | None = None) -> Any:
    """Makes each pixel the exact mean of a block of `factor` x `factor`. The sides round up.

    `alpha` is "weighted", "plain" for premultiplied colour, "mask" or "strict".
    """
    block = integer(factor, "factor", 1, MAX_SCALE_FACTOR)
    return run_filter(lib.weft_scale_down, (block, scale_params(alpha)),
                      resized(lambda side: -(-side // block)), image, "image", family_of(format),
                      out, device, threads)


def scale_up(image: Frame, *, format: str = "rgb", alpha: str = "weighted", wrap: bool = False,
             out: Frame | None = None, device: str | None = None,
             threads: int | None = None) -> Any:
    """Doubles the sides, bilinearly. With `wrap`, the right edge continues at the left."""
    return run_filter(lib.weft_scale_up, (scale_params(alpha, wrap),),
                      resized(lambda side: 2 * side), image, "image", family_of(format), out,
                      device, threads)


def edges(image: Frame, *, format: str = "rgb", stage: str = "edges", blur: bool = True,
          border: str = "clamp", out: Frame | None = None, device: str | None = None,
          threads: int | None = None) -> Any:
    """Returns the Sobel magnitude of the picture's grey, after a 7x7 blur, as uint8.

    `stage` may end it early, at "gray" or "blur". `border` is "clamp", "zero" or "wrap".
    """
    params = defaults(_structs.EdgesParams, lib.weft_edges_defaults)
    params.stage, params.border = choice(stage, STAGES, "stage"), choice(border, BORDERS, "border")
    params.blur = flag(blur, "blur")
    return run_filter(lib.weft_edges, (byref(params),),
                      lambda source: _structs.Image(lib.weft_format_find(b"gray"), source.size),
                      image, "image", family_of(format), out, device, threads)


def blend(layers: Iterable[Frame], *, positions: Sequence[tuple[int, int]] | None = None,
          size: tuple[int, int] | None = None, wrap: bool = False, format: str = "rgb",
          seam: str = "auto", blend: str = "multiband", exposure: str = "auto", fill: bool = False,
          out: Frame | None = None, device: str | None = None, threads: int | None = None) -> Any:
    """Joins layers that are already warped, as enblend does. A layer's alpha is what it covers.

    Args:
        positions: The x and y of each layer's top left pixel. By default all are at 0, 0.
        size: The width and the height of the result. By default it ends where the layers do.
        wrap: The right edge continues at the left.
        format, seam, blend, exposure, fill: They are as for a Stitcher.
    """
    given, family = frames_of(layers, "layers"), family_of(format)
    places = ([(0, 0)] * len(given) if positions is None else
              [field(place, c_int * 2, "positions")
               for place in items(positions, "positions", "an x and a y for each layer")])
    if not given or len(places) != len(given):
        raise ArgumentError("expected at least one layer, and a position for each; got "
                            f"{len(given)} layers and {len(places)} positions")
    params = stitch_params(seam, blend, exposure)
    params.still, params.fills = True, flag(fill, "fill")
    canvas = defaults(_structs.Canvas, lib.weft_canvas_defaults)
    canvas.wrap = flag(wrap, "wrap")
    canvas.positions = (c_int * (2 * len(places)))(*(value for place in places for value in place))
    if size is None and any(x < 0 or y < 0 for x, y in places):
        raise ArgumentError("positions: a negative one would be cut off; move the layers, or pass "
                            "`size` to accept that")
    with borrowed_device(device, card_of([*given, out]), threads) as opened:
        pictures = [picture_of(layer, family, f"layers[{index}]", opened.stream)
                    for index, layer in enumerate(given)]
        ends = [max(place[axis] + picture.image.size[axis]
                    for place, picture in zip(places, pictures)) for axis in (0, 1)]
        canvas.size = field(ends if size is None else size, c_int * 2, "size")
        plan = Plan(opened, lib.weft_stitcher_create_for_layers, byref(canvas), pictures, params)
        return plan.run(pictures, out)[0]
