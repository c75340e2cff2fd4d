"""Writes the files of 360 and action cameras, with their calibrations and their sensors' logs.

Each writer takes and returns a file's bytes, so it can dress any JPEG or MP4.
"""

import struct

FRAME_RATE = 30
TICKS = 30000

# The calibration of a real X5, in its three kinds of string.
X5_V1 = ("2_2664.255_2689.890_2681.940_-0.002_0.377_90.524_2652.858_8082.100_2679.470_0.289_0.043_"
         "89.987_10752_5376_1137")
X5_V2 = ("2_2673.039_2689.890_2681.940_-0.002_0.377_90.524_0_0_0_1_-0.19387360_0.27831334_"
         "-0.09112799_10752_5376_113_2661.441_8082.100_2679.470_0.289_0.043_89.987_-0.000907_"
         "-0.000055_-0.032061_1_-0.18766555_0.27007908_-0.08839716_10752_5376_113_132096")
X5_V3 = ("2_2_4296.660_4295.450_2689.890_2681.940_-0.002_0.377_90.524_0_0_0_0.18113680_2.16784811_"
         "-3.49636626_-0.00016818_-0.00010206_10752_5376_113_2_4281.830_4282.190_8082.100_2679.470_"
         "0.289_0.043_89.987_-0.000907_-0.000055_-0.032061_0.18382449_2.06260586_-3.21479726_"
         "0.00075291_0.00063732_10752_5376_113_197632")
X5 = {2: "Insta360 X5", 5: X5_V1, 53: X5_V2, 54: X5_V3, 62: 1, 65: {1: 32, 2: 2000}}
NANO_V1 = ("2_727.392_763.239_757.680_0.000_0.000_90.000_733.972_2283.844_767.699_0.450_-1.000_"
           "90.800_3040_1520_1026")
INSTA360_MAGIC = b"8db42d694ccc418790edff439fe026bf"


def segment(marker, body):
    return struct.pack(">BBH", 0xff, marker, len(body) + 2) + body


def jpeg(width, height):
    """A grey picture, whose blocks each take two bits."""
    tables = b"".join(segment(0xc4, bytes([kind, 1]) + bytes(16)) for kind in (0x00, 0x10))
    blocks = -(-width // 8) * -(-height // 8)
    return (b"\xff\xd8" + segment(0xdb, b"\0" + b"\1" * 64) + tables +
            segment(0xc0, struct.pack(">BHHB3B", 8, height, width, 1, 1, 0x11, 0)) +
            segment(0xda, bytes([1, 1, 0, 0, 63, 0])) + bytes(-(-blocks // 4)) + b"\xff\xd9")


def with_segment(file, marker, body):
    return file[:2] + segment(marker, body) + file[2:]


def with_xmp(file, text):
    return with_segment(file, 0xe1, b"http://ns.adobe.com/xap/1.0/\0" + text.encode())


def box(kind, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", len(body) + 8, kind.encode()) + body


def words(*numbers):
    return struct.pack(f">{len(numbers)}i", *numbers)


def matrix(quarter_turns=0):
    cos, sin = [(1, 0), (0, 1), (-1, 0), (0, -1)][quarter_turns]
    return words(cos << 16, sin << 16, 0, -sin << 16, cos << 16, 0, 0, 0, 1 << 30)


def track(number, handler, entry, samples, quarter_turns=0):
    """Each sample is its place in the file, its size and its seconds."""
    places, sizes, seconds = zip(*samples)
    ticks, count = [round(TICKS * one) for one in seconds], len(samples)
    table = box("stbl", box("stsd", words(0, 1), entry),
                box("stts", words(0, count), *(words(1, one) for one in ticks)),
                box("stsc", words(0, 1, 1, 1, 1)), box("stsz", words(0, 0, count, *sizes)),
                box("stco", words(0, count, *places)))
    header = box("tkhd", words(3, 0, 0, number, 0, sum(ticks), 0, 0, 0, 0), matrix(quarter_turns),
                 words(0, 0))
    return box("trak", header, box("mdia", box("mdhd", words(0, 0, 0, TICKS, sum(ticks), 0)),
                                   box("hdlr", bytes(8), handler, bytes(13)), box("minf", table)))


def mp4(width, height, frames=FRAME_RATE, tracks=1, quarter_turns=0):
    """A black clip, whose frames are all the same bytes of RGB."""
    start, size = box("ftyp", b"isom", bytes(4)), 3 * width * height
    entry = box("raw ", words(0, 1), bytes(16), struct.pack(">HH", width, height), bytes(46),
                struct.pack(">hh", 24, -1))
    samples = [(len(start) + 8, size, 1 / FRAME_RATE)] * frames
    header = box("mvhd", words(0, 0, 0, TICKS, frames * TICKS // FRAME_RATE, 1 << 16, 0, 0, 0),
                 matrix(), bytes(28))
    return start + box("mdat", bytes(size)) + box("moov", header, *(
        track(1 + index, b"vide", entry, samples, quarter_turns) for index in range(tracks)))


def split_movie(file):
    """Returns what precedes an MP4's index, which must be its last box, and the index's body."""
    at = 0
    while file[at + 4:at + 8] != b"moov":
        at += struct.unpack_from(">I", file, at)[0]
    return file[:at], file[at + 8:]


def with_user_data(file, **boxes):
    start, movie = split_movie(file)
    return start + box("moov", movie, box("udta", *(box(*pair) for pair in boxes.items())))


def with_track(file, kind, packets, seconds):
    """Adds a track of data, with each packet in an mdat box of its own."""
    start, movie = split_movie(file)
    samples = []
    for packet in packets:
        samples.append((len(start) + 8, len(packet), seconds))
        start += box("mdat", packet)
    return start + box("moov", movie, track(99, b"meta", box(kind, words(0, 1)), samples))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def protobuf(message):
    coded = b""
    for field, value in message.items():
        if isinstance(value, int):
            coded += varint(8 * field) + varint(value)
        elif isinstance(value, float):
            coded += varint(8 * field + 1) + struct.pack("<d", value)
        else:
            body = (protobuf(value) if isinstance(value, dict) else
                    value.encode() if isinstance(value, str) else value)
            coded += varint(8 * field + 2) + varint(len(body)) + body
    return coded


def packed_sample(microseconds, force, rate, force_range=32):
    """Takes g and degrees a second, in the sensor's order."""
    shares = [one / force_range for one in force] + [one / 2000 for one in rate]
    return struct.pack("<Q6H", microseconds, *(round(32768 * (1 + one)) for one in shares))


def exposures(times, seconds):
    return b"".join(struct.pack("<Qd", time, seconds) for time in times)


def insta360(file, metadata, records=None, directory=False):
    """Appends a trailer of version 3. Metadata is a message or JSON, and records go by id."""
    is_json = isinstance(metadata, str)
    records = (records or {}) | {1: metadata.encode() if is_json else protobuf(metadata)}
    body, entries = b"", bytes(10)
    for number, payload in records.items():
        coding = 0 if number != 1 else 2 if is_json else 1
        body += b"\xee" * 7 * directory
        entries += struct.pack("<BBII", number, coding, len(payload), len(body))
        body += payload + struct.pack("<BBI", coding, number, len(payload))
    if directory:
        body += entries + struct.pack("<BBI", 0, 0, len(entries))
    body += bytes(32) + struct.pack("<II", len(body) + 72, 3) + INSTA360_MAGIC
    return file + (box("inst", body) if directory else body)


def insta360_nano(file, json):
    return file + json.encode() + struct.pack("<II", len(json), 2) + INSTA360_MAGIC


def gpmf_item(key, kind, size, data):
    return (struct.pack(">4scBH", key.encode(), kind.encode(), size, len(data) // size) + data +
            bytes(-len(data) % 4))


def gpmf(**items):
    """A value is a text, or a GPMF type and its rows of numbers."""
    coded = b""
    for key, value in items.items():
        if isinstance(value, str):
            coded += gpmf_item(key, "c", 1, value.encode())
            continue
        kind, *rows = value
        code = {"s": "h", "L": "I", "J": "Q"}.get(kind, kind)
        rows = [row if isinstance(row, tuple) else (row,) for row in rows]
        data = b"".join(struct.pack(f">{len(row)}{code}", *row) for row in rows)
        coded += gpmf_item(key, kind, len(data) // len(rows), data)
    return coded


def gpmf_device(name, *streams, number="0001"):
    return gpmf_item("DEVC", "\0", 1, gpmf(DVID=number, DVNM=name) + b"".join(
        gpmf_item("STRM", "\0", 1, stream) for stream in streams))


def with_gpmf(file, items):
    is_still = file.startswith(b"\xff\xd8")
    return with_segment(file, 0xe6, b"GoPro\0" + items) if is_still else with_user_data(
        file, GPMF=items + bytes(16))


def fusion_calibration(spans=(3104, 3104)):
    """That of a real Fusion. `spans` are pairs of a frame's width and the sensor's columns."""
    lenses = [("FRNT", (1096.7497, -62.0649, 18.9442, -33.3632), -0.0298),
              ("BACK", (1103.8529, -64.1851, 19.9806, -33.7756), -8.1877)]
    geometry = gpmf(ANGZ=("d", -0.8319), WEWC=("s", spans), CAPW=("L", 3104))
    return gpmf_device("Geometry Calibrations", geometry) + b"".join(
        gpmf_device("Lens", gpmf(POLY=("d", terms), CTRX=("d", -280), CTRY=("d", rise),
                                 MFOV=("d", 100)), number=side) for side, terms, rise in lenses)


def directory(at, entries):
    """A big-endian TIFF directory for this offset. An entry is a type and its bytes."""
    table, values = struct.pack(">H", len(entries)), b""
    for tag, (kind, data) in entries.items():
        table += struct.pack(">HHI", tag, kind, len(data) // {3: 2, 4: 4, 10: 8}.get(kind, 1))
        if len(data) <= 4:
            table += data.ljust(4, b"\0")
        else:
            table += words(at + 6 + 12 * len(entries) + len(values))
            values += data
    return table + bytes(4) + values


def angles(*degrees):
    return 10, b"".join(words(round(10 * one), 10) for one in degrees)


NOTE_AT = 82


def with_maker_note(file, model, note):
    """The note lies NOTE_AT bytes into the EXIF."""
    tiff = (b"MM\0*" + words(8) +
            directory(8, {272: (2, model.encode().ljust(26, b"\0")), 0x8769: (4, words(64))}) +
            directory(64, {0x927c: (7, note)}))
    is_still = file.startswith(b"\xff\xd8")
    return with_segment(file, 0xe1, b"Exif\0\0" + tiff) if is_still else with_user_data(
        file, RMKN=tiff)


def theta(file, content, roll, pitch, levelled=0):
    """`content` is 1 for a sphere, 2 for two fisheyes and 3 for two upright ones."""
    at = NOTE_AT + 26
    tags = {1: (3, struct.pack(">H", content)), 3: angles(roll, pitch),
            7: (3, struct.pack(">H", levelled))}
    return with_maker_note(file, "RICOH THETA S", b"Ricoh\0\0\0" +
                           directory(NOTE_AT + 8, {0x4001: (4, words(at))}) + directory(at, tags))


def theta_table(rows, order):
    """The body of RDTA, RDTB or RDTG. A row is three values or none, and then nanoseconds."""
    code = order + ("3f4xQ" if len(rows[0]) == 4 else "Q")
    return struct.pack(order + "IHHH6x", len(rows), 200, struct.calcsize(code),
                       0x0123 if order == "<" else 0x3210) + b"".join(
        struct.pack(code, *row) for row in rows)


def gear360(file, pitch, roll, offsets_from=NOTE_AT):
    return with_maker_note(file, "SM-C200", directory(offsets_from, {0x11: angles(0, pitch, roll)}))


def camm(kind, *values):
    return struct.pack("<HH" + ("2i" if kind == 1 else "3f"), 0, kind, *values)
